#include <aunar/sim/random.hpp>
#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include <numeric>

#include "support/refusal.hpp"

using namespace aunar;

namespace {

using Numbers = std::vector<int>;

TEST(ORSet, AnAddBeatsAConcurrentRemoval) {
  ORSet<int> phone, laptop;
  laptop.join(phone.add(1, 7));
  const auto removal = phone.remove(1, 7);
  phone.join(laptop.add(2, 7));
  laptop.join(removal);
  EXPECT_EQ(phone, laptop);
  EXPECT_TRUE(phone.contains(7));
}

TEST(ORSet, RemovedElementsLeaveNothingBehindAndStayRemoved) {
  ORSet<int> set;
  const auto stale = set.add(1, 0);
  for (int i = 1; i <= 3000; ++i) {
    std::ignore = set.add(1, i);
    std::ignore = set.remove(1, i - 1);
  }
  set.join(stale);
  EXPECT_EQ(set.elements(), Numbers{3000});
  EXPECT_LT(encode(set).size(), encode(stale).size() + 8);
}

TEST(ORSet, ALargeSetFollowsAPlainOneThroughGrowthAndShrinkage) {
  sim::Random random(5);
  ORSet<int> set, follower;
  std::set<int> plain;
  for (const double adds : {0.9, 0.05, 0.6}) {
    for (int step = 0; step < 4000; ++step) {
      const auto element = static_cast<int>(random.below(1500));
      ASSERT_EQ(set.contains(element), plain.contains(element));
      if (random.chance(adds)) {
        follower.join(set.add(1 + random.below(3), element));
        plain.insert(element);
      } else {
        follower.join(set.remove(1, element));
        plain.erase(element);
      }
    }
    EXPECT_EQ(follower.elements(), Numbers(plain.begin(), plain.end()));
    EXPECT_EQ(decode<ORSet<int>>(encode(set)), follower);
  }
}

TEST(ORSet, AReplicaThatMissedAWriteBetweenTwoOthersDoesNotLookUpToDate) {
  ORSet<int> origin, other;
  other.join(origin.add(1, 7));
  std::ignore = origin.add(1, 7);
  other.join(origin.add(1, 7));
  EXPECT_NE(other.version(), origin.version());
  other.join(origin.difference(other.version()));
  EXPECT_EQ(other, origin);
}

TEST(ORSet, ADifferenceHoldsOnlyTheNewElements) {
  ORSet<int> set;
  for (int i = 0; i < 500; ++i) std::ignore = set.add(1, i);
  ORSet<int> behind = set;
  std::ignore = set.add(2, 1000);
  std::ignore = set.remove(2, 250);
  const auto lacked = set.difference(behind.version());
  EXPECT_EQ(lacked.elements(), Numbers{1000});
  EXPECT_EQ(joined(behind, lacked), set);
}

TEST(ORSet, TwoReplicasThatShareAWriterAreToldSo) {
  ORSet<int> original, copy;
  const auto before = original.add(1, 7);
  std::ignore = copy.add(1, 8);
  std::ignore = copy.add(2, 9);
  EXPECT_TRUE(refuses(ErrorCode::diverged, "a writer of its own", [&] { original.join(copy); }));
  EXPECT_EQ(original, before);
}

/// An element whose copies fail once a budget is spent, as they would when memory runs out.
struct Fragile {
  [[maybe_unused]] static constexpr std::string_view type_name = "fragile";
  static auto fields() { return std::tuple(&Fragile::number); }
  static inline int copies_left = -1;
  int number = 0;

  Fragile(int value = 0) : number(value) {}
  Fragile(const Fragile& other) : number(other.number) {
    if (copies_left-- == 0) throw std::bad_alloc();
  }
  Fragile(Fragile&&) noexcept = default;
  Fragile& operator=(const Fragile&) = default;
  Fragile& operator=(Fragile&&) noexcept = default;
  auto operator<=>(const Fragile&) const = default;
};

TEST(ORSet, AJoinThatRunsOutOfMemoryChangesNothing) {
  ORSet<Fragile> set;
  for (int i = 0; i < 60; ++i) std::ignore = set.add(1, 2 * i);
  ORSet<Fragile> ahead = set;
  for (int i = 0; i < 10; ++i) std::ignore = ahead.add(2, 3 * i);
  const ORSet<Fragile> before = set;
  int budget = 0;
  for (; set != ahead; ++budget) {
    Fragile::copies_left = budget;
    try {
      set.join(ahead);
    } catch (const std::bad_alloc&) {
      ASSERT_EQ(set, before);
      ASSERT_EQ(set.elements(), before.elements());
    }
  }
  Fragile::copies_left = -1;
  EXPECT_GT(budget, 20);
}

TEST(MVRegister, ShowsConcurrentValuesInOrderAndEqualOnesOnce) {
  MVRegister<int> merged;
  merged.join(MVRegister<int>().set(1, 9));
  merged.join(MVRegister<int>().set(2, 9));
  EXPECT_FALSE(merged.in_conflict());
  EXPECT_EQ(merged.resolve_max(1), MVRegister<int>{});
  merged.join(MVRegister<int>().set(3, 4));
  EXPECT_TRUE(merged.in_conflict());
  EXPECT_EQ(merged.values(), (Numbers{4, 9}));

  const auto sum = [](const Numbers& sides) { return std::accumulate(sides.begin(), sides.end(), 0); };
  EXPECT_EQ(joined(merged, MVRegister<int>(merged).resolve_max(4)).values(), Numbers{9});
  EXPECT_EQ(joined(merged, MVRegister<int>(merged).resolve_min(4)).values(), Numbers{4});
  EXPECT_EQ(joined(merged, MVRegister<int>(merged).resolve(4, sum)).values(), Numbers{13});
}

TEST(MVRegister, WritesInSequenceNeverConflictEvenIfOneIsMissed) {
  MVRegister<int> origin, other;
  other.join(origin.set(1, 10));
  std::ignore = origin.set(1, 20);
  other.join(origin.set(1, 30));
  EXPECT_EQ(other.values(), Numbers{30});
}

template <class Flag>
bool after_a_race() {
  Flag left, right;
  right.join(left.enable(1));
  std::ignore = left.enable(1);
  left.join(right.disable(2));
  return left.enabled();
}

TEST(Flags, EachLetsItsOwnSideWinARace) {
  EXPECT_TRUE(after_a_race<EnableWinsFlag>());
  EXPECT_FALSE(after_a_race<DisableWinsFlag>());
  EXPECT_FALSE(EnableWinsFlag().enabled() || DisableWinsFlag().enabled());
}

TEST(ORMap, RemovingAKeySparesWhatWasAddedUnderItMeanwhile) {
  ORMap<std::string, ORSet<int>> phone, laptop;
  laptop.join(phone["a"].add(1, 1));
  laptop.join(phone["b"].add(1, 1));
  const auto removal = phone.remove(1, "a");
  EXPECT_EQ(phone.keys(), std::vector<std::string>{"b"});
  phone.join(laptop["a"].add(2, 2));
  laptop.join(removal);
  EXPECT_EQ(phone, laptop);
  EXPECT_EQ(std::as_const(phone)["a"].elements(), Numbers{2});
}

TEST(ORMap, HoldsFlagsAndRegistersWithoutTouchingTheirNeighbours) {
  ORMap<int, DisableWinsFlag> flags, other;
  other.join(flags[1].enable(1));
  other.join(flags[2].enable(1));
  other.join(flags[2].disable(1));
  EXPECT_TRUE(other[1].enabled());
  EXPECT_FALSE(other[2].enabled() || other.contains(3));

  ORMap<int, MVRegister<int>> left, right;
  std::ignore = left[1].set(1, 10);
  left.join(right[1].set(2, 20));
  right.join(left[1].resolve_min(1));
  EXPECT_EQ(right[1].values(), Numbers{10});
}

}  // namespace
