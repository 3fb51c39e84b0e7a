// Defines a new type, gets its merge wrong, and lets the simulator show why. Then it tests the repair.

#include <aunar/sim/sim.hpp>

#include <algorithm>
#include <iostream>

namespace {

/// The highest bid at an auction, and who made it.
struct Auction {
  std::uint64_t amount = 0;
  aunar::Writer bidder = 0;

  void join(const Auction& other) {
    if (other.amount > amount) *this = other;
  }
  bool operator==(const Auction&) const = default;
  static constexpr std::string_view type_name = "auction";
  static auto fields() { return std::tuple(&Auction::amount, &Auction::bidder); }
};

/// The repair: equal bids need a winner that every replica agrees on.
struct FairAuction : Auction {
  void join(const FairAuction& other) {
    if (std::tie(other.amount, other.bidder) > std::tie(amount, bidder)) *this = other;
  }
};

template <class Type>
struct Bidding {
  using State = Type;
  using Edit = std::uint64_t;

  static Edit draw(aunar::sim::Turn& turn) { return 1 + turn.below(20); }
  static State apply(State& auction, Edit amount, aunar::Writer me) {
    State bid;
    bid.amount = amount;
    bid.bidder = me;
    auction.join(bid);
    return bid;
  }
  static auto read(const State& auction) { return std::pair(auction.amount, auction.bidder); }
  static std::string describe(Edit amount) { return "bid " + std::to_string(amount); }

  static auto expected(aunar::sim::Seen<Edit> seen) {
    std::pair<std::uint64_t, aunar::Writer> best{0, 0};
    for (const auto* made : seen) best = std::max(best, {made->edit, made->writer});
    return best;
  }
};

}  // namespace

int main() {
  const auto failure = aunar::sim::find_failure(Bidding<Auction>{});
  if (failure) std::cout << failure->text();

  aunar::sim::verify(Bidding<FairAuction>{}, {.runs = 500, .partition = aunar::sim::split(1, 5, 30)});

  std::cout << "\nWith a tie-break, it passes.\n";
  return failure ? 0 : 1;
}
