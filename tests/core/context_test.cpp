#include <gtest/gtest.h>

#include <aunar/causal/context.hpp>
#include <aunar/causal/dot_index.hpp>
#include <random>
#include <set>

namespace {

using namespace aunar;

std::set<Dot> dots_of(const Context& context) {
  std::set<Dot> dots;
  for (const DotRange& range : context) {
    for (std::uint64_t i = 0; i < range.length; ++i) dots.insert(range.first + i);
  }
  return dots;
}

TEST(Context, BehavesAsASetOfDotsWithOneEncoding) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    std::array<Context, 2> contexts;
    std::array<std::set<Dot>, 2> sets;
    for (int i = 0; i < 20; ++i) {
      const DotRange range{{random() % 2, ((random() % 4) << 51) + 1 + (random() % 12)}, 1 + (random() % 3)};
      contexts[i % 2].insert(range);
      for (std::uint64_t k = 0; k < range.length; ++k) sets[i % 2].insert(range.first + k);
    }
    std::set<Dot> only_first = sets[0];
    std::erase_if(only_first, [&](Dot dot) { return sets[1].contains(dot); });
    ASSERT_EQ(dots_of(contexts[0].difference(contexts[1])), only_first);

    Context one_by_one;
    sets[0].merge(sets[1]);
    for (const Dot dot : sets[0]) one_by_one.insert(dot);
    contexts[0].join(contexts[1]);
    ASSERT_EQ(dots_of(contexts[0]), sets[0]);
    ASSERT_TRUE(contexts[0].covers(contexts[1]));
    ASSERT_EQ(contexts[0].encode(), one_by_one.encode());
    ASSERT_EQ(Context::decode(contexts[0].encode()), contexts[0]);
  }
}

TEST(Context, TakesRangesFewOrManyAtATimeThatSpanAnyOfItsOwn) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 20; ++round) {
    Context context;
    std::set<Dot> dots;
    for (int step = 0; step < 60; ++step) {
      Context more;
      // Some crowd into one gap, and a few cover hundreds of the others.
      const std::uint64_t writers = random() % 2 == 0 ? 1 : 3;
      const std::uint64_t start = 1 + (random() % 4000);
      const std::uint64_t width = random() % 2 == 0 ? 300 : 4000;
      for (std::uint64_t left = 1 + (random() % (step % 10 == 0 ? 400 : 40)); left > 0; --left) {
        const DotRange range{{random() % writers, start + (random() % width)}, random() % 600 == 0 ? 1500U : 1U};
        more.insert(range);
        for (std::uint64_t i = 0; i < range.length; ++i) dots.insert(range.first + i);
      }
      context.join(more);
      ASSERT_TRUE(context.covers(more) && more.difference(context).empty());
      ASSERT_EQ(Context::decode(context.encode()), context);
      ASSERT_EQ(std::prev(context.end())->last(), *dots.rbegin());
    }
    ASSERT_EQ(dots_of(context), dots);
    for (Dot dot{0, 1}; dot.counter < 9000; ++dot.counter) ASSERT_EQ(context.contains(dot), dots.contains(dot));
  }
}

TEST(DotIndex, VisitsJustTheDotsOfARange) {
  std::mt19937_64 random(2);
  detail::DotIndex<std::uint64_t> index;
  std::set<Dot> held;
  for (int step = 0; step < 3000; ++step) {
    const Dot dot{random() % 100, 1 + (random() % 7 * 37)};
    if (held.insert(dot).second) {
      index.assign(dot, dot.counter);
    } else {
      held.erase(dot);
      index.erase(dot);
    }
    const DotRange range{{random() % 100, 1 + (random() % 300)}, 1 + (random() % 200)};
    std::vector<Dot> visited;
    index.each_in(range, [&](Dot at, std::uint64_t value) { visited.push_back({at.writer, value}); });
    ASSERT_EQ(visited, std::vector<Dot>(held.lower_bound(range.first), held.lower_bound(range.end())));
  }
  detail::DotIndex<std::uint64_t> in_order;
  for (const Dot dot : held) in_order.assign(dot, dot.counter);
  EXPECT_TRUE(index == in_order);
  for (const Dot dot : held) {
    ASSERT_EQ(*index.find(dot), dot.counter);
    index.erase(dot);
    ASSERT_FALSE(index == in_order);
  }
  EXPECT_TRUE(index.empty());
}

TEST(Context, FindsEachWritersNextDotWhileTheyTakeTurns) {
  std::mt19937_64 random(3);
  Context context;
  std::set<Dot> dots;
  for (int step = 0; step < 3000; ++step) {
    const Writer writer = step / 20 % 2;
    const std::uint64_t lane = random() % 3 * detail::lane_size;
    const auto after = dots.lower_bound({writer, lane + detail::lane_size});
    const bool has_dot = after != dots.begin() && std::prev(after)->writer == writer;
    const Dot next = has_dot ? *std::prev(after) + 1 : Dot{writer, 1};
    ASSERT_EQ(context.next(writer, lane + detail::lane_size), next) << "step " << step;

    // Mostly the next dot, sometimes one past a gap, and sometimes an old one.
    Dot dot = std::max(next, Dot{writer, lane + 1}) + (random() % 8 == 0 ? 2 : 0);
    if (random() % 8 == 0) dot.counter = lane + 1 + (random() % (dot.counter - lane));
    const std::array ranges{DotRange{dot}};
    random() % 8 == 0 ? context.insert(dot) : context.insert(ranges);
    dots.insert(dot);
  }
  EXPECT_EQ(dots_of(context), dots);
}

}  // namespace
