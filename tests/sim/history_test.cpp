#include <aunar/sim/shrink.hpp>
#include <aunar/sim/sim.hpp>

#include <map>
#include <numeric>

#include "models/catalogue.hpp"
#include "support/refusal.hpp"

using namespace aunar;
using namespace aunar::sim;

namespace {

TEST(Random, GivesThePublishedSplitMix64Sequence) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4U);
}

TEST(Shrink, LeavesOnlyWhatTheFailureNeeds) {
  std::vector<int> items(100);
  std::iota(items.begin(), items.end(), 0);
  const auto fails = [](const auto& kept) { return std::ranges::includes(kept, std::array{3, 50, 51, 99}); };
  EXPECT_EQ(shrink(items, fails), (std::vector{3, 50, 51, 99}));
}

TEST(History, IsDrawnWithTheSharesAskedFor) {
  std::map<Event::Kind, double> kinds;
  std::map<Event::Payload, double> payloads;
  double additions = 0;
  double overtakings = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    for (const Event& event : History::draw(seed).events) {
      ++kinds[event.kind];
      if (event.kind == Event::Kind::send) ++payloads[event.payload];
      if (event.kind == Event::Kind::edit && event.adds) ++additions;
      if (event.kind == Event::Kind::deliver && event.index > 0) ++overtakings;
    }
  }
  using enum Event::Kind;
  EXPECT_NEAR(kinds[edit] / 40'000, 0.5, 0.02);
  EXPECT_NEAR(additions / kinds[edit], 0.7, 0.02);
  EXPECT_NEAR(kinds[duplicate] / (kinds[duplicate] + kinds[deliver]), 0.15, 0.02);
  EXPECT_NEAR(kinds[drop] / (kinds[drop] + kinds[duplicate] + kinds[deliver]), 0.1, 0.02);
  EXPECT_GT(overtakings / kinds[deliver], 0.2);
  EXPECT_EQ(payloads.size(), 3U);
}

TEST(History, MessagesWaitBehindAOneWayPartitionUntilItHeals) {
  int replies = 0;
  int held_back = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const History history = History::draw(seed, {.replicas = 2, .partition = one_way(0, 1, 0, 20)});
    std::vector<std::size_t> sent_at;
    for (std::size_t step = 0; step < history.events.size(); ++step) {
      const Event& event = history.events[step];
      if (event.kind == Event::Kind::send) sent_at.push_back(step);
      if (event.kind <= Event::Kind::send) continue;
      const std::size_t sent = sent_at.at(event.index);
      const bool blocked_way = history.events[sent].replica == 0;
      ASSERT_FALSE(blocked_way && step < 20);
      replies += step < 20 ? 1 : 0;
      held_back += blocked_way && sent < 20 ? 1 : 0;
      if (event.kind != Event::Kind::duplicate) std::erase(sent_at, sent);
    }
  }
  EXPECT_GT(replies, 100);
  EXPECT_GT(held_back, 100);
}

TEST(History, SurvivesJsonExactly) {
  const History history = History::draw(UINT64_MAX, {.events = 300});
  EXPECT_EQ(History::from_json(history.to_json()), history);
}

TEST(History, AnySubsequenceWithAnyNumbersIsValid) {
  Random random(3);
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    History history = History::draw(seed);
    std::erase_if(history.events, [&](const Event& /*event*/) { return random.chance(0.3); });
    for (Event& event : history.events) {
      for (std::size_t* number : {&event.replica, &event.to, &event.index, &event.extra}) *number = random.next();
      event.choices = {SIZE_MAX};
    }
    const auto failure = replay(subjects::find_entry("or-set")->subject, history);
    ASSERT_FALSE(failure) << failure->text();
  }
}

TEST(History, TheRestPhaseDeliversEverythingInADifferentOrderToEachReplica) {
  const Event first{.replica = 2, .choices = {0, 0}};
  const Event rival{.replica = 3, .choices = {1, 0}};
  const auto failure =
      replay(subjects::find_entry("lww-no-tie-break")->subject, {.replicas = 4, .events = {first, rival}});
  std::map<std::size_t, std::vector<std::size_t>> origins;
  for (const Step& step : failure.value().steps) {
    if (step.at_rest) origins[step.replica].push_back(step.origin.value());
  }
  EXPECT_EQ(origins, (decltype(origins){{0, {0, 1}}, {1, {1, 0}}, {2, {1}}, {3, {0}}}));
}

TEST(Options, OutOfRangeAreRefused) {
  const AnySubject& subject = subjects::find_entry("max")->subject;
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "one run", [&] { verify(subject, {.runs = 0}); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "replicas", [&] { verify(subject, {.replicas = 0}); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "events", [&] { verify(subject, {.events = SIZE_MAX}); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "edits", [&] { verify(subject, {.edits = 50}); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "replicas", [&] { std::ignore = replay(subject, {.replicas = 0}); }));
}

}  // namespace
