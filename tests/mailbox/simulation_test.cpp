#include "mailbox/simulation/mailbox_history.hpp"

#include <gtest/gtest.h>

namespace {

using aunar::sim::detail::find_mailbox_failure;
using aunar::sim::detail::MailboxEvent;
using aunar::sim::detail::MailboxHistory;

void expect_no_failure(std::size_t runs, std::size_t replicas, std::size_t events) {
  const auto failure = find_mailbox_failure(1, runs, replicas, events);
  EXPECT_FALSE(failure) << *failure;
}

TEST(MailboxSimulation, TwoReplicasLoseNothingAndComeToRest) { expect_no_failure(100, 2, 100); }

TEST(MailboxSimulation, FiveReplicasLoseNothingAndComeToRest) { expect_no_failure(30, 5, 200); }

TEST(MailboxSimulation, TwentyReplicasLoseNothingAndComeToRest) { expect_no_failure(4, 20, 400); }

TEST(MailboxSimulation, LongHistoriesStayWithinTheBounds) { expect_no_failure(6, 3, 1000); }

TEST(MailboxSimulation, ACrashAtEachStepOfTwoCompactionsAtOnceLosesNothing) {
  using enum MailboxEvent::Kind;
  // The two replicas take turns by a few requests, so both publish, compact and delete in the same passes.
  MailboxHistory history{.seed = 1};
  for (std::uint64_t round = 0; round < 6; ++round) {
    history.events.push_back({edit, 0, round});
    history.events.push_back({edit, 1, round + 100});
    for (std::uint64_t turn = 0; turn < 8; ++turn) history.events.push_back({step, turn % 2, round * 8 + turn});
    history.events.push_back({deliver, 0, round});
  }
  for (std::size_t at = 0; at <= history.events.size(); ++at) {
    for (std::uint64_t how = 0; how < 4; ++how) {
      MailboxHistory crashed = history;
      crashed.events.insert(crashed.events.begin() + static_cast<std::ptrdiff_t>(at), {crash, how % 2, at * 4 + how});
      const auto failure = play(crashed);
      ASSERT_FALSE(failure) << *failure << "\n" << crashed.text();
    }
  }
}

}  // namespace
