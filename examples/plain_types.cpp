// Counters, sets and maps as plain values, with no document, store or network.

#include <aunar/lattice/product.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include <iostream>

namespace {

struct Post : aunar::Product<Post> {
  aunar::GCounter likes;
  aunar::ORSet<std::string> tags;
  static constexpr std::string_view type_name = "post";
  static auto fields() { return std::tuple(&Post::likes, &Post::tags); }
};

}  // namespace

int main() {
  const aunar::Writer ana = aunar::random_writer(), ben = aunar::random_writer();
  aunar::ORSet<std::string> phone, laptop;
  const aunar::Bytes message = aunar::encode(phone.add(ana, "milk"));  // An edit returns its delta.
  laptop.join(aunar::decode<aunar::ORSet<std::string>>(message));

  const auto removal = phone.remove(ana, "milk");
  phone.join(laptop.add(ben, "milk"));  // Ben had not seen the removal, so his add wins.
  laptop.join(removal);
  if (phone != laptop || !phone.contains("milk")) return 1;

  aunar::ORMap<std::string, aunar::MVRegister<int>> prices, elsewhere;
  const auto change = prices["tea"].set(ana, 3);  // A delta of the whole map.
  prices.join(elsewhere["tea"].set(ben, 4));
  if (prices["tea"].in_conflict()) elsewhere.join(prices["tea"].resolve_max(ana));

  elsewhere.join(change);
  if (elsewhere["tea"].values() != std::vector{4}) return 1;

  Post post;
  const Post liked = post.update(&Post::likes, [&](auto& likes) { return likes.increment(ana); });

  std::cout << "tea costs " << prices["tea"].values().front() << ", and the " << Post::type_name << " has "
            << liked.likes.value() << " like\n";
  return aunar::joined(Post{}, liked) == post ? 0 : 1;
}
