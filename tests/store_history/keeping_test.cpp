// Policies, checkpoints, forgetting, and the rest of a store's upkeep.

#include <thread>

#include "store_history/support.hpp"

namespace aunar::testing {
namespace {

using namespace std::chrono_literals;
using Ids = std::vector<std::uint64_t>;
using Policies = WithHistory;
using Checkpoints = WithHistory;
using BadHistoryInput = WithHistory;
using HistoryUpkeep = WithHistory;

TEST_F(Policies, OneThatAnotherProcessSetsHoldsFromTheNextCommitOn) {
  for (const StoreOptions& options : each_way_to_commit()) {
    std::filesystem::remove(folder / "a");
    Store store = open("a", options);
    const StoredDocument document = store.document();
    increment(document, "/n");
    store.flush();
    EXPECT_EQ(format("a"), 1);
    open("a").keep_history("forever");
    EXPECT_EQ(format("a"), 2);
    increment(document, "/n");
    EXPECT_EQ(shown_at(document, 1), R"({"n":1})");
    EXPECT_EQ(shown_at(document, 2), R"({"n":2})");
    open("a").keep_history("off");
    increment(document, "/n");
    EXPECT_EQ(ids(document), Ids());
    EXPECT_EQ(format("a"), 1);
  }
}

TEST_F(Policies, TheLongestPrefixDecides) {
  Store store = open("a");
  store.keep_history("90d");
  store.keep_history("off", "logs/");
  store.keep_history("forever", "logs/audit");
  for (const char* name : {"main", "logs/1", "logs/audit"}) increment(store.document(name), "/n");
  EXPECT_TRUE(ids(store.document("logs/1")).empty());
  EXPECT_FALSE(ids(store.document("main")).empty());
  EXPECT_FALSE(ids(store.document("logs/audit")).empty());
  EXPECT_EQ(open("a").history_policies(),
            (std::map<std::string, std::string>{{"", "90d"}, {"logs/", "off"}, {"logs/audit", "forever"}}));
}

TEST_F(Policies, OffForAPrefixIsRememberedInTheFirstFormat) {
  Store store = open("a");
  store.keep_history("off", "logs/");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(format("a"), 1);
    store.verify();
    store.keep_history("forever");
    for (const char* name : {"main", "logs/1"}) increment(store.document(name), "/n");
    EXPECT_TRUE(ids(store.document("logs/1")).empty());
    EXPECT_FALSE(ids(store.document("main")).empty());
    store.keep_history("off");
  }
}

TEST_F(Policies, ABatchThatFailsLeavesNeitherItsPolicyNorItsEntries) {
  Store store = open("a");
  increment(store.document(), "/n");
  const std::string before = contents("a");
  const auto failing = [&] {
    store.keep_history("forever");
    increment(store.document(), "/n");
    throw std::runtime_error("no");
  };
  EXPECT_THROW(store.batch(failing), std::runtime_error);
  EXPECT_TRUE(contents("a") == before);
  increment(store.document(), "/n");
  EXPECT_EQ(ids(store.document()), Ids());
  store.verify();
}

TEST_F(Policies, HistoryThatIsTurnedOffAndOnWithinABatchStartsAgain) {
  Store store = keeping("a");
  store.batch([&] {
    increment(store.document(), "/n");
    store.keep_history("off");
    store.keep_history("forever");
    increment(store.document(), "/n");
  });
  EXPECT_EQ(shown_at(store.document(), 2), R"({"n":2})");
  store.verify();
}

TEST_F(Policies, LargeMergesAndChangesToPartsOfAShardedDocumentAreEntriesToo) {
  const Store peer = open("b", {.author = "Ben"});
  Store store = keeping("a");
  for (unsigned i = 0; i < 3; ++i) {
    merge_aside(store, set(peer.document(), "/large" + std::to_string(i), noise(2'200'000, i + 1)), "ben");
  }
  open("a", {.author = "Ana"}).document().change_at("/small", [](Transaction& tx) { tx.set("/small", 1); });
  ASSERT_GT(Sqlite(folder / "a").number("SELECT count(*) FROM shards"), 0);
  const std::vector<HistoryEntry> log = store.document().history().log("", 2);
  EXPECT_EQ(log.at(0).author, "Ana");
  EXPECT_EQ(log.at(0).paths, std::vector<std::string>{"/small"});
  EXPECT_EQ(log.at(1).author, "Ben");
  EXPECT_EQ(log.at(1).user, "ben");
  EXPECT_EQ(store.document().history().at(2).to_json("", OnConflict::fail).size(), 2U);
  store.keep_history("off");
  EXPECT_EQ(format("a"), 2);
  store.verify();
}

class Forgetting : public WithHistory {
 protected:
  /// "a" and "never" take the same changes, and "away" has only the first of them and one of its own.
  void fill(std::string_view keep) {
    Store kept = keeping("a", keep);
    Store never = open("never");
    Document writer;
    for (unsigned i = 0; i < 600; ++i) {
      const Delta delta =
          writer.change([&](Transaction& tx) { tx.set("/k" + std::to_string(i % 7), noise(400, i + 1)); });
      for (const Store& store : {kept, never}) store.document().merge(delta);
      if (i == 0) open("away").document().merge(delta);
    }
    set(open("away").document(), "/late", true);
    ASSERT_GT(contents("a").size(), contents("never").size() + 100'000);
  }

  void expect_as_if_never_kept() {
    EXPECT_EQ(contents("a").size(), contents("never").size());
    Store store = open("a");
    Store away = open("away");
    store.sync(away, {}, true);
    open("never").merge(away);
    EXPECT_EQ(shown(store.document(), "/late"), "true");
    EXPECT_EQ(store.document().digest(), open("never").document().digest());
    store.verify();
  }
};

TEST_F(Forgetting, TurningHistoryOffLeavesTheFileOfAStoreThatNeverKeptAny) {
  fill("forever");
  open("a").keep_history("off");
  for (const char* name : {"a", "never"}) open(name).compact();
  EXPECT_EQ(format("a"), 1);
  expect_as_if_never_kept();
}

TEST_F(Forgetting, TurningHistoryOffGivesItsPagesBackAtOnce) {
  fill("forever");
  open("a").keep_history("off");
  // Rows differ by a byte here and there, with their random checksums, and so may fall into one page more.
  EXPECT_LE(contents("a").size(), contents("never").size() + 4096);
}

TEST_F(Forgetting, SoDoesCompactionOnceAllIsPastThePolicy) {
  fill("3d");
  move_clock(2 * 24h);
  open("a").compact();
  EXPECT_GE(ids(open("a").document()).size(), 600U);
  move_clock(2 * 24h);
  for (const char* name : {"a", "never"}) open(name).compact();
  EXPECT_EQ(format("a"), 2);
  EXPECT_EQ(shown_at(open("a").document(), "1d"), shown(open("a").document()));
  expect_as_if_never_kept();
}

TEST_F(Forgetting, AStoreThatIsWrittenToForgetsAsItGoes) {
  const Store store = keeping("a", "1d");
  std::uint64_t early = 0;
  for (unsigned day = 0; day < 30; ++day) {
    for (unsigned i = 0; i < 130; ++i) set(store.document(), "/k", noise(200, (1000 * day) + i + 1));
    if (day == 4) early = store.info().documents.at(0).history_bytes;
    move_clock(24h);
  }
  EXPECT_LT(store.info().documents.at(0).history_bytes, 2 * early);
  store.verify();
}

TEST_F(Checkpoints, OneStaysUnderAnyPolicyUntilItIsRemoved) {
  Store store = open("a");
  StoredDocument document = store.document();
  EXPECT_EQ(document.checkpoint("empty"), 0U);
  set(document, "/v", "first");
  EXPECT_EQ(document.checkpoint("one"), 1U);
  store.keep_history("1h");
  set(document, "/v", "second");
  move_clock(3h);
  store.compact();
  store.keep_history("off");
  store.verify();
  EXPECT_EQ(shown_at(open("a").document(), "one"), R"({"v":"first"})");
  EXPECT_EQ(shown_at(document, "empty"), "{}");
  document.revert("/v", "one");
  EXPECT_EQ(shown(document), R"({"v":"first"})");
  for (const char* label : {"one", "empty"}) document.remove_checkpoint(label);
  EXPECT_EQ(format("a"), 1);
}

TEST_F(Checkpoints, TheManualsBranchMergesBack) {
  Store store = open("a");
  StoredDocument trip = store.document();

  store.keep_history("90d");
  trip.change([](aunar::Transaction& tx) { tx.set("/city", "Porto"); });
  trip.checkpoint("booked");
  trip.change([](aunar::Transaction& tx) { tx.set("/city", "Lisbon"); });

  const aunar::History history = trip.history();
  const std::vector<aunar::HistoryEntry> entries = history.log("/city");
  aunar::Document branch = history.at("booked");
  trip.merge(branch.change([](aunar::Transaction& tx) { tx.set("/hotel", "Ribeira"); }));

  EXPECT_EQ(entries.at(1).label, "booked");
  EXPECT_EQ(shown(trip), R"({"city":"Lisbon","hotel":"Ribeira"})");
}

TEST_F(Checkpoints, OneHasTheChangesThatWereStillInTheBackground) {
  StoredDocument document = open("a", {.commit = Commit::background}).document();
  for (int i = 1; i <= 20; ++i) {
    increment(document, "/n");
    document.checkpoint("at " + std::to_string(i));
  }
  for (int i = 1; i <= 20; ++i) EXPECT_EQ(shown_at(document, "at " + std::to_string(i), "/n"), std::to_string(i));
}

TEST_F(BadHistoryInput, EachIsRefusedByItsCauseAndChangesNothing) {
  Store store = keeping("a");
  StoredDocument document = store.document();
  set(document, "/v", 1);
  document.checkpoint("taken");
  const std::string before = contents("a");
  for (const char* keep : {"", "90", "d", "-3d", "1.5d", "always", "99999999999999999999d"}) {
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, keep, [&] { store.keep_history(keep); })) << keep;
  }
  for (const char* label : {"", "taken", "7", "3d", "2026-01-01", "\xff"}) {
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, "", [&] { document.checkpoint(label); })) << label;
  }
  for (const char* when : {"2026-13-01", "2026-02-30", "2026-01-01T25:00:00Z"}) {
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, when, [&] { document.revert("", when); })) << when;
  }
  EXPECT_TRUE(refuses(ErrorCode::not_found, "77", [&] { document.revert("", 77); }));
  EXPECT_TRUE(refuses(ErrorCode::not_found, "nope", [&] { document.revert("", "nope"); }));
  EXPECT_TRUE(refuses(ErrorCode::not_found, "nope", [&] { document.remove_checkpoint("nope"); }));
  EXPECT_TRUE(refuses(ErrorCode::not_found, "oldest", [&] { document.revert("", "1999-01-01"); }));
  EXPECT_TRUE(
      refuses(ErrorCode::misuse, "read-only", [&] { open("a", {.mode = OpenMode::read_only}).keep_history("off"); }));
  EXPECT_TRUE(contents("a") == before);
}

TEST_F(BadHistoryInput, ABadAuthorMakesNoFile) {
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "UTF-8", [&] { std::ignore = open("a", {.author = "\xff"}); }));
  EXPECT_TRUE(refuses(ErrorCode::limit, "256", [&] { std::ignore = open("a", {.author = std::string(257, 'a')}); }));
  EXPECT_FALSE(std::filesystem::exists(folder / "a"));
}

TEST_F(BadHistoryInput, AClockThatGoesBackKeepsEntriesInOrderAndForgetsNoneEarly) {
  Store store = keeping("a", "5d");
  const StoredDocument document = store.document();
  for (const auto jump : {1h, 1h, -240h, 1h, 241h}) {
    move_clock(jump);
    increment(document, "/n");
    for (int turn = 0; turn < 2; ++turn) {
      const std::vector<HistoryEntry> log = document.history().log();
      EXPECT_TRUE(std::ranges::is_sorted(log, std::greater(), &HistoryEntry::time));
      EXPECT_EQ(shown_at(document, log.front().time), shown(document));
      store.compact();
    }
  }
  for (std::uint64_t id = 1; id <= 5; ++id) EXPECT_EQ(shown_at(document, id, "/n"), std::to_string(id));
  store.verify();
}

TEST_F(HistoryUpkeep, ABackupHasTheHistoryOfItsMomentWhileOthersWriteAndForget) {
  Store store = keeping("a");
  store.document("unwritten").checkpoint("empty");
  store.batch([&] {
    for (unsigned i = 0; i < 300; ++i) set(store.document(std::to_string(i)), "/v", noise(4000, i + 1));
  });
  const std::jthread writer([&](const std::stop_token& stop) {
    Store other = open("a");
    for (int i = 1; !stop.stop_requested(); ++i) {
      increment(other.document("0"), "/n");
      if (i % 20 == 0) other.document("1").checkpoint("c" + std::to_string(i));
      if (i % 50 == 0) other.keep_history(i % 100 == 0 ? "forever" : "off", "0");
    }
  });
  for (int turn = 0; turn < 3; ++turn) {
    store.backup(folder / "backup");
    const Store backup = open("backup", {.mode = OpenMode::read_only});
    backup.verify();
    EXPECT_EQ(backup.history_policies().at(""), "forever");
    EXPECT_EQ(shown_at(backup.document("unwritten"), "empty"), "{}");
    EXPECT_EQ(backup.document("299").history().log(), store.document("299").history().log());
  }
}

TEST_F(HistoryUpkeep, ABackupWithOnlyAPolicyIsNotForRelease1) {
  keeping("a").backup(folder / "backup");
  EXPECT_EQ(format("backup"), 2);
}

TEST_F(HistoryUpkeep, AnOpenStoreFollowsARestoreWhoseTablesLieElsewhere) {
  const Store store = keeping("a");
  const StoredDocument document = store.document();
  increment(document, "/n");
  set(store.document("large"), "/v", std::string(5'000'000, 'x'));
  store.backup(folder / "backup");
  for (int i = 0; i < 3; ++i) increment(document, "/lost");
  overwrite("a", contents("backup"));
  increment(document, "/n");
  EXPECT_EQ(ids(document).front(), 2U);
  EXPECT_EQ(shown_at(document, 2), R"({"n":2})");
  store.verify();
}

TEST_F(HistoryUpkeep, ARowThatIsChangedOrMissingIsDamage) {
  const Store store = keeping("a");
  for (int i = 0; i < 5; ++i) increment(store.document(), "/n");
  const std::string sound = contents("a");
  for (const char* harm :
       {"UPDATE history SET time = 5 WHERE last = 3", "UPDATE history SET bytes = x'00' WHERE last = 3",
        "UPDATE history SET document = 'other' WHERE last = 3", "DELETE FROM history WHERE last = 3",
        "DELETE FROM history WHERE last = 0", "DELETE FROM history WHERE last = 5"}) {
    overwrite("a", sound);
    Sqlite(folder / "a").run(harm);
    EXPECT_TRUE(refuses(ErrorCode::damaged, "history of \"main\"", [&] { store.verify(); })) << harm;
    EXPECT_TRUE(refuses(ErrorCode::damaged, "history of \"main\"", [&] { shown_at(store.document(), 4); })) << harm;
    EXPECT_EQ(shown(store.document()), R"({"n":5})");
    open("a").keep_history("off");
    store.verify();
  }
}

}  // namespace
}  // namespace aunar::testing
