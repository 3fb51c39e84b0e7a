#pragma once

#include <aunar/lattice/difference.hpp>

#include <functional>
#include <tuple>

namespace aunar {

/// Makes a struct of lattices a lattice, field by field. Each call costs the sum of its cost for the fields.
///
///     struct Post : aunar::Product<Post> {
///       aunar::GCounter likes;
///       aunar::ORSet<std::string> tags;
///       static constexpr std::string_view type_name = "post";
///       static auto fields() { return std::tuple(&Post::likes, &Post::tags); }
///     };
template <class Self>
class Product {  // NOLINT(bugprone-crtp-constructor-accessibility): `Self{}` needs a public constructor here.
 public:
  /// Calls `mutator(field)`, which edits that field and returns its delta. Returns that as a delta of the whole.
  template <class Field, class Mutator>
  [[nodiscard]] Self update(Field Self::* field, Mutator&& mutator) {
    Self delta{};
    delta.*field = std::invoke(std::forward<Mutator>(mutator), self().*field);
    return delta;
  }

  /// If memory runs out, or the join of a field of your own type throws, the fields before that one stay joined.
  void join(const Self& other) {
    expect_joinable(other);
    each_field([&](auto field) { (self().*field).join(other.*field); });
  }
  /// Throws what `join` would.
  void expect_joinable(const Self& other) const {
    each_field([&](auto field) { detail::expect_joinable(self().*field, other.*field); });
  }
  [[nodiscard]] Self difference(const Self& known) const {
    Self lacked{};
    each_field([&](auto field) { lacked.*field = aunar::difference(self().*field, known.*field); });
    return lacked;
  }
  friend bool operator==(const Self& left, const Self& right) {
    return std::apply([&](auto... fields) { return ((left.*fields == right.*fields) && ...); }, Self::fields());
  }

 private:
  Self& self() noexcept { return static_cast<Self&>(*this); }
  [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }

  template <class Visit>
  static void each_field(Visit visit) {
    std::apply([&](auto... fields) { (visit(fields), ...); }, Self::fields());
  }
};

}  // namespace aunar
