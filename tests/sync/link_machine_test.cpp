#include <gmock/gmock.h>

#include <aunar/sync/link_machine.hpp>

namespace aunar::detail {
namespace {

const Error unreachable(ErrorCode::io, "cannot reach it");

TEST(LinkMachine, GoesOfflineOnlyOnceEveryTargetHasBeenTried) {
  LinkMachine link(3);
  for (const std::size_t next : {1, 2}) {
    EXPECT_FALSE(link.failed(unreachable));
    EXPECT_EQ(link.target(), next);
    EXPECT_FALSE(link.take_news().status);
  }
  EXPECT_TRUE(link.failed(unreachable));
  EXPECT_EQ(link.target(), 0);
  EXPECT_STREQ(link.take_news().status->error->what(), "cannot reach it");
}

TEST(LinkMachine, ARefusalOrALostSessionIsToldAtOnce) {
  LinkMachine link(3);
  EXPECT_TRUE(link.failed({ErrorCode::denied, "no such token"}));
  link.syncing();
  EXPECT_TRUE(link.failed(unreachable));
  EXPECT_EQ(link.status(0).state, LinkState::offline);
}

TEST(LinkMachine, BacksOffUpToALimitAndStartsAgainOnceItHasSynced) {
  LinkMachine link(1);
  const auto expect_pause = [&](int most) {
    EXPECT_THAT(link.failed(unreachable)->count(), testing::AllOf(testing::Ge(most / 2), testing::Le(most)));
  };
  for (const int most : {200, 400, 800, 1600, 3200, 6400, 12'800, 15'000, 15'000, 15'000}) expect_pause(most);
  link.synced(1);
  expect_pause(100);
}

TEST(LinkMachine, IsNotSyncedWhileTheStoreIsAhead) {
  LinkMachine link(1);
  link.synced(4);
  EXPECT_EQ(link.status(4).state, LinkState::synced);
  EXPECT_EQ(link.status(5).state, LinkState::syncing);
}

TEST(LinkMachine, EachPresenceGoesOnceWhenTheLinkDoes) {
  LinkMachine link(1);
  link.syncing();
  link.hear({"main", 1, "1"});
  link.hear({"main", 2, "2"});
  std::ignore = link.take_news();
  link.hear({"main", 1, ""});
  std::ignore = link.failed(unreachable);
  EXPECT_THAT(link.take_news().presence, testing::ElementsAre(Presence{"main", 1, ""}, Presence{"main", 2, ""}));
  EXPECT_TRUE(link.presence("main").empty());
}

}  // namespace
}  // namespace aunar::detail
