#include <aunar/lattice/product.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include <cmath>
#include <limits>

#include "support/refusal.hpp"

using namespace aunar;

namespace {

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();

struct Post : Product<Post> {
  GCounter likes;
  ORSet<std::string> tags;
  static constexpr std::string_view type_name = "post";
  static auto fields() { return std::tuple(&Post::likes, &Post::tags); }
};

TEST(Order, JoinTellsEarlierFromConcurrent) {
  GSet<int> left, right;
  const auto one = left.add(1);
  std::ignore = left.add(2);
  std::ignore = right.add(3);
  EXPECT_TRUE(precedes(one, left));
  EXPECT_FALSE(precedes(left, one));
  EXPECT_FALSE(concurrent(one, left));
  EXPECT_TRUE(concurrent(left, right));
}

TEST(Extremes, AValueThatLosesGivesAnEmptyDelta) {
  Max<int> high(-5);
  Min<int> low(-5);
  EXPECT_EQ(high.offer(-7), Max<int>{});
  EXPECT_EQ(low.offer(-7), Min<int>(-7));
  EXPECT_EQ(joined(Max<int>{}, high).value(), -5);
}

TEST(Product, ADeltaHoldsOnlyTheFieldThatChanged) {
  Post post;
  std::ignore = post.update(&Post::likes, [](auto& likes) { return likes.increment(1); });
  const Post before = post;
  const Post delta = post.update(&Post::tags, [](auto& tags) { return tags.add(1, "new"); });
  EXPECT_EQ(delta.likes.value(), 0);
  EXPECT_EQ(joined(before, delta), post);
  EXPECT_EQ(post.difference(before), delta);
  EXPECT_EQ(decode<Post>(encode(delta)), delta);
}

TEST(Product, AJoinThatOneFieldRefusesChangesNoFieldOrKey) {
  Post mine, clone;
  std::ignore = mine.tags.add(1, "a");
  std::ignore = clone.tags.add(1, "b");
  std::ignore = clone.likes.increment(2);
  using Posts = LatticeMap<int, Post>;
  Posts posts(2, mine);
  EXPECT_TRUE(refuses(ErrorCode::diverged, "writer 1", [&] { posts.join(joined(Posts(1, clone), Posts(2, clone))); }));
  EXPECT_EQ(posts, Posts(2, mine));
  EXPECT_TRUE(refuses(ErrorCode::diverged, "writer 1", [&] { mine.join(clone); }));
  EXPECT_EQ(mine.likes.value(), 0);
}

TEST(LatticeMap, AnEditWithoutEffectAddsNoKey) {
  LatticeMap<std::string, GCounter> map;
  std::ignore = map.update("a", [](GCounter& counter) { return counter.increment(1, 0); });
  EXPECT_THROW(std::ignore = map.update("b", [](GCounter& counter) { return counter.increment(1, -1); }), Error);
  EXPECT_TRUE(map.entries().empty());
}

TEST(VersionVector, TellsDominanceFromConcurrency) {
  VersionVector left, right;
  right.join(left.increment(1));
  EXPECT_TRUE(left.dominates(right) && right.dominates(left));
  std::ignore = left.increment(1);
  EXPECT_TRUE(left.dominates(right));
  EXPECT_FALSE(right.dominates(left) || left.concurrent_with(right));
  std::ignore = right.increment(2);
  EXPECT_TRUE(left.concurrent_with(right));
  EXPECT_TRUE(refuses(ErrorCode::limit, "overflow", [&] { std::ignore = left.increment(1, UINT64_MAX); }));
  EXPECT_EQ(left[1], 2U);
}

TEST(Counters, AnEditThatWouldOverflowIsRefusedAndChangesNothing) {
  GCounter up;
  std::ignore = up.increment(1, most);
  EXPECT_TRUE(refuses(ErrorCode::limit, "overflow", [&] { std::ignore = up.increment(2); }));
  EXPECT_EQ(up.value(), most);

  PNCounter down;
  std::ignore = down.decrement(1, most);
  std::ignore = down.decrement(1);
  EXPECT_TRUE(refuses(ErrorCode::limit, "overflow", [&] { std::ignore = down.decrement(2); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "negative", [&] { std::ignore = down.increment(2, -1); }));
  EXPECT_EQ(down.value(), -most - 1);
}

TEST(Counters, OneThatWasMovedFromCountsOnlyWhatItHolds) {
  GCounter counter;
  std::ignore = counter.increment(1, 5);
  const GCounter moved = std::move(counter);
  counter.join(moved);  // NOLINT(bugprone-use-after-move): that is what is tested.
  EXPECT_EQ(counter.value(), 5);
}

TEST(Counters, AnOverflowMadeByConcurrentEditsIsReportedAndCanBeUndone) {
  PNCounter left, right;
  std::ignore = left.increment(1, most);
  left.join(right.increment(2, 5));
  EXPECT_TRUE(refuses(ErrorCode::limit, "concurrent edits", [&] { std::ignore = left.value(); }));
  std::ignore = left.decrement(1, 6);
  EXPECT_EQ(left.value(), most - 1);
}

TEST(BoundedCounter, ASpendPastOnesRightsIsRefusedAndChangesNothing) {
  BoundedCounter stock;
  std::ignore = stock.increment(1, 10);
  std::ignore = stock.transfer(1, 2, 3);
  const BoundedCounter before = stock;
  EXPECT_TRUE(refuses(ErrorCode::limit, "rights to 3", [&] { std::ignore = stock.decrement(2, 4); }));
  EXPECT_TRUE(refuses(ErrorCode::limit, "rights to 7", [&] { std::ignore = stock.transfer(1, 2, 8); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "negative", [&] { std::ignore = stock.transfer(2, 1, -1); }));
  EXPECT_EQ(stock, before);
  EXPECT_EQ(stock.decrement(2, 3).rights(2), 0);
}

TEST(BoundedCounter, ASpendThatArrivesBeforeItsRightsNeverReadsBelowZero) {
  BoundedCounter stock;
  std::ignore = stock.increment(1, 10);
  std::ignore = stock.increment(4, 100);
  std::ignore = stock.transfer(1, 2, 6);
  std::ignore = stock.transfer(2, 3, 5);
  EXPECT_EQ(stock.decrement(3, 4).value(), 6);
}

TEST(TwoPhaseSet, ARemovalIsForGoodEvenIfItArrivesFirst) {
  TwoPhaseSet<int> origin, other;
  const auto [add, added] = origin.add(7);
  EXPECT_TRUE(added);
  other.join(origin.remove(7));
  other.join(add);
  EXPECT_FALSE(other.contains(7));
  EXPECT_TRUE(other.was_removed(7));
  EXPECT_EQ(other.add(7), std::pair(TwoPhaseSet<int>{}, false));
}

TEST(LWWRegister, NoClockBlocksALaterWrite) {
  LWWRegister<std::string> left, right;
  right.join(left.set(2, "from the far future", UINT64_MAX));
  left.join(right.set(1, "from 1970", 0));
  EXPECT_EQ(left.value(), "from 1970");
}

TEST(Elements, NaNIsRefusedAtAnyDepthAndIsNeverFound) {
  const double nan = std::nan("");
  GSet<double> grown;
  ORSet<std::pair<int, double>> pairs;
  LWWRegister<double> latest;
  std::ignore = grown.add(1.5);
  std::ignore = pairs.add(1, {1, 1.5});
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "NaN", [&] { std::ignore = grown.add(nan); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "NaN", [&] { std::ignore = pairs.add(1, {1, nan}); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "NaN", [&] { std::ignore = latest.set(1, nan, 1); }));
  EXPECT_FALSE(grown.contains(nan) || pairs.contains({1, nan}));
  EXPECT_TRUE(pairs.contains({1, 1.5}));
}

}  // namespace
