#include "sequence/sequence.hpp"
#include "sequence/sequence_builder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

namespace {

using namespace aunar;
using namespace aunar::detail;

/// Fugue as the paper states it: one node for each item, and a recursive walk.
class NaiveTree {
 public:
  std::map<Dot, Anchor> items;

  [[nodiscard]] std::vector<Dot> order() const {
    std::map<Anchor, std::vector<Dot>> children;
    for (const auto& [dot, anchor] : items) children[hangs_from_root(dot) ? Anchor{} : anchor].push_back(dot);
    std::vector<Dot> all;
    for (const Dot dot : children[{}]) walk(children, dot, all);
    return all;
  }

 private:
  [[nodiscard]] bool hangs_from_root(Dot dot) const {
    Dot at = items.at(dot).parent;
    if (!items.contains(at)) return true;
    for (std::size_t steps = 0; steps < items.size() && items.contains(at) && at > dot; ++steps) {
      at = items.at(at).parent;
    }
    return at == dot;
  }

  static void walk(std::map<Anchor, std::vector<Dot>>& children, Dot dot, std::vector<Dot>& all) {
    for (const Dot child : children[{dot, Side::left}]) walk(children, child, all);
    all.push_back(dot);
    for (const Dot child : children[{dot, Side::right}]) walk(children, child, all);
  }
};

std::vector<Dot> order_of(const Sequence& sequence) {
  std::vector<Dot> all;
  for (const Run* run = sequence.first(); run != nullptr; run = Sequence::next(*run)) {
    for (std::uint64_t i = 0; i < run->length(); ++i) all.push_back(run->first() + i);
  }
  return all;
}

/// Holds a text's content, and its positions in each unit, to what each of its items was given.
void expect_text(const Sequence& sequence, const std::vector<Dot>& order, const std::map<Dot, std::string>& letters) {
  std::string expected;
  Extent before;
  for (const Dot dot : order) {
    ASSERT_EQ(Sequence::extent_before(*sequence.find(dot), dot).utf16, before.utf16);
    const std::string& letter = letters.at(dot);
    if (letter.empty()) continue;
    ASSERT_EQ(sequence.at(before.items).dots.first, dot);
    ASSERT_EQ(sequence.index_at(before.utf8, &Extent::utf8), before.items);
    expected += letter;
    before += {1, letter.size(), letter.size() == 4 ? 2U : 1U};
  }
  std::string text;
  sequence.each_shown([&](const detail::Run& run) { text += run.text(); });
  ASSERT_EQ(text, expected);
  ASSERT_EQ(sequence.extent().utf16, before.utf16);
}

/// Adds, hollows, refills and removes runs whose parents are any dots at all: present, absent, or their own
/// descendants. Every other seed has counters on both sides of 2^32.
void shake(std::uint64_t seed, std::uint64_t counters, int steps, int steps_between_checks) {
  std::mt19937_64 random(seed);
  const std::uint64_t least = seed % 2 == 0 ? 1 : (std::uint64_t{1} << 32) - (counters / 2);
  const auto any_dot = [&] { return Dot{1 + (random() % 2), least + (random() % counters)}; };
  RunIndex index;
  Sequence sequence(index, true);
  NaiveTree naive;
  std::map<Dot, std::string> letters;
  const auto write = [&](DotRange dots) {
    constexpr std::array some{"a", "b", "c", "ñ", "語", "😀"};
    std::string text;
    for (Dot dot = dots.first; dot < dots.end(); dot = dot + 1) text += letters[dot] = some.at(random() % some.size());
    return text;
  };
  for (int step = 1; step <= steps; ++step) {
    DotRange dots{any_dot(), 0};
    const bool present = naive.items.contains(dots.first);
    for (auto most = 1 + (random() % 4); dots.length < most && naive.items.contains(dots.end()) == present;)
      ++dots.length;
    if (!present) {
      Anchor anchor{any_dot(), random() % 2 == 0 ? Side::left : Side::right};
      if (random() % 4 == 0) anchor = {{dots.first.writer, dots.first.counter - 1}};
      if (!anchor.parent) anchor = {};
      sequence.add({dots, anchor, false, write(dots)});
      for (Dot dot = dots.first; dot < dots.end(); dot = dot + 1) naive.items[dot] = std::exchange(anchor, {dot});
    } else if (random() % 3 == 0) {
      sequence.remove(dots);
      naive.items.erase(naive.items.find(dots.first), naive.items.lower_bound(dots.end()));
    } else if (random() % 4 == 0) {
      sequence.refill({dots, {}, false, write(dots)});
    } else {
      sequence.hollow(dots);
      for (Dot dot = dots.first; dot < dots.end(); dot = dot + 1) letters[dot].clear();
    }
    if (const std::uint64_t size = sequence.extent().items; size > 0) sequence.seek(random() % size);
    if (step % steps_between_checks == 0) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      const std::vector<Dot> order = naive.order();
      ASSERT_EQ(order_of(sequence), order);
      ASSERT_NO_FATAL_FAILURE(expect_text(sequence, order, letters));
    }
  }
}

TEST(Sequence, OrdersMissingParentsAndCyclesAsTheNaiveTreeDoes) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) shake(seed, 4 + (seed % 20), 60, 1);
}

TEST(Sequence, KeepsThatOrderWhenItsTreeHasManyLevels) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) shake(seed, 1500, 6000, 1500);
}

TEST(Sequence, RunsThatArriveBackwardsBecomeOne) {
  RunIndex index;
  Sequence sequence(index, false);
  for (std::uint64_t counter = 1000; counter > 0; --counter) {
    sequence.add({{{7, counter}}, counter > 1 ? Anchor{{7, counter - 1}} : Anchor{}});
  }
  EXPECT_EQ(sequence.first()->dots(), (DotRange{{7, 1}, 1000}));
}

TEST(Sequence, BuiltAllAtOnceItHasTheSameOrderAndTakesMoreEdits) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    NaiveTree naive;
    std::vector<Dot> known;
    const auto new_items = [&] {
      const Writer writer = 1 + (random() % 3);
      const DotRange dots{{writer, known.size() + 1}, random() % 20 == 0 ? longest_text_run + 9 : 1 + (random() % 5)};
      Anchor anchor;
      if (!known.empty()) anchor = {known[random() % known.size()], random() % 2 == 0 ? Side::left : Side::right};
      Items items{dots, anchor, false, std::string(dots.length, 'x')};
      for (Dot dot = dots.first; dot < dots.end(); dot = dot + 1) {
        naive.items[known.emplace_back(dot)] = std::exchange(anchor, {dot});
      }
      return items;
    };
    std::vector<Items> all(2 + (2 * seed));
    std::ranges::generate(all, new_items);
    std::ranges::sort(all, {}, [](const Items& items) { return items.dots.first; });

    RunIndex index;
    Sequence sequence(index, true);
    SequenceBuilder builder;
    for (const Items& items : all) builder.add(sequence, items);
    ASSERT_TRUE(builder.finish());
    ASSERT_EQ(order_of(sequence), naive.order()) << "seed " << seed;
    for (int more = 0; more < 20; ++more) sequence.add(new_items());
    ASSERT_EQ(order_of(sequence), naive.order()) << "seed " << seed;
    ASSERT_EQ(sequence.extent().items, known.size());
  }
}

TEST(Sequence, TheBuilderRefusesDotsThatAnotherSequenceHas) {
  RunIndex index;
  Sequence one(index, false);
  Sequence other(index, false);
  one.add({{{1, 5}, 3}});
  SequenceBuilder builder;
  builder.add(other, {{{1, 1}, 5}});
  EXPECT_FALSE(builder.finish());
  EXPECT_TRUE(other.empty());
}

TEST(Sequence, RunsThatComeInFallingOrderShareTheIndexsPages) {
  constexpr std::uint64_t falling = 100;
  // One of these counts fills a page exactly.
  for (std::uint64_t rising = 500; rising < 520; ++rising) {
    RunIndex index;
    Sequence sequence(index, false);
    for (std::uint64_t i = 1; i <= rising; ++i) sequence.add({{{1, 2 * i}}});
    for (std::uint64_t i = falling; i > 0; --i) sequence.add({{{2, 2 * i}}});
    ASSERT_EQ(order_of(sequence).size(), rising + falling);
    EXPECT_LE(index.page_count(), 3U) << rising;
  }
}

TEST(Sequence, AHollowRunOfAnyLengthIsOneRun) {
  RunIndex index;
  Sequence sequence(index, true);
  const DotRange all{{1, 1}, lane_size - 1};
  sequence.add({all, {}, true});
  sequence.add({{{2, 1}}, {{1, lane_size / 2}, Side::left}, false, "x"});
  EXPECT_EQ(sequence.run_count(), 3U);
  sequence.remove({{2, 1}});
  EXPECT_EQ(sequence.run_count(), 1U);
  EXPECT_EQ(sequence.first()->dots(), all);
}

TEST(Sequence, AHeldDeleteOrBackspaceKeyLeavesOneHollowRun) {
  RunIndex index;
  Sequence sequence(index, true);
  sequence.add({{{1, 1}, 8}, {}, false, "añbcd😀eé"});
  for (const std::uint64_t counter : {4, 5, 3, 6, 2}) sequence.hollow({{1, counter}});
  std::vector<Items> runs;
  for (const detail::Run* run = sequence.first(); run != nullptr; run = Sequence::next(*run))
    runs.push_back(run->items().copy());
  const std::vector<Items> expected{
      {{{1, 1}}, {}, false, "a"}, {{{1, 2}, 5}, {{1, 1}}, true}, {{{1, 7}, 2}, {{1, 6}}, false, "eé"}};
  EXPECT_EQ(runs, expected);
  EXPECT_EQ(sequence.extent().utf8, 4U);
}

}  // namespace
