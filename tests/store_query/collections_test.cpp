#include <gmock/gmock.h>

#include <thread>

#include "store/support.hpp"

namespace aunar::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Collections : public InQuickFolder {
 protected:
  /// Makes `asset/0` and on, whose `group` is their number's last digit.
  static void load_assets(Store& store, int count) {
    std::stringstream lines;
    for (int id = 0; id < count; ++id) lines << Json{{"id", id}, {"group", id % 10}} << '\n';
    ASSERT_EQ(store.import_lines(lines, "asset/{/id}"), count);
  }
  static std::vector<std::string> names_found(const Store& store, const Query& query) {
    std::vector<std::string> names;
    store.find(query, [&](Found found) { names.push_back(std::move(found.name)); });
    return names;
  }
  static std::string failure_of(FunctionRef<void()> work) {
    try {
      work();
    } catch (const Error& error) {
      return error.what();
    }
    return "no failure";
  }
  void damage(const std::string& document) const {
    const std::string id = "(SELECT id FROM documents WHERE name = '" + document + "')";
    Sqlite(folder / "a.db").run(("UPDATE log SET checksum = 1 WHERE document = " + id).c_str());
  }
  [[nodiscard]] std::int64_t format() const { return Sqlite(folder / "a.db").number("PRAGMA user_version"); }
  void make_conflict(Store& store, const std::string& name) const {
    Store peer = open("peer.db");
    set(store.document(name), "/color", "red");
    set(peer.document(name), "/color", "blue");
    store.merge(peer);
  }

  const Query group_three{.filter = {{"/group", 3}}, .selection = {.prefix = "asset/"}};
};

TEST_F(Collections, AListingCountsConflictsWithNoLoad) {
  Store store = open("a.db");
  load_assets(store, 2);
  make_conflict(store, "asset/1");
  damage("asset/1");
  const std::vector<ListedDocument> listed = open("a.db").list();
  ASSERT_EQ(listed.size(), 2U);
  EXPECT_EQ(listed[0].conflicts, 0U);
  EXPECT_EQ(listed[1].conflicts, 1U);
  EXPECT_EQ(format(), 1);
}

TEST_F(Collections, ConflictsThatWereNotCountedAreLoaded) {
  Store store = open("a.db");
  load_assets(store, 1100);
  make_conflict(store, "asset/7");
  // As release 1.0 leaves it, and as damage might.
  for (const char* number : {"1", "5", "0x1234567800000009"}) {
    Sqlite(folder / "a.db")
        .run((std::string("UPDATE documents SET may_have_conflicts = ") + number + " WHERE id = 8").c_str());
    EXPECT_EQ(open("a.db").list({{"asset/7"}}).at(0).conflicts, 1U);
    EXPECT_EQ(open("a.db").conflicts().at("asset/7").at(0).path, "/color");
  }
  EXPECT_THAT(store.conflicts({.prefix = "asset/1"}), IsEmpty());
  EXPECT_EQ(format(), 1);
}

TEST_F(Collections, AnIndexSparesTheLoadsAndADamagedDocumentIsNamed) {
  Store store = open("a.db");
  load_assets(store, 20);
  store.index("narrower", {{"/group"}, "asset/1"});
  store.index("group", {{"/group"}, "asset/"});
  damage("asset/4");
  EXPECT_THAT(names_found(open("a.db"), group_three), ElementsAre("asset/13", "asset/3"));
  store.remove_index("group");
  EXPECT_THAT(failure_of([&] { std::ignore = open("a.db").find(group_three); }), HasSubstr("\"asset/4\""));
  EXPECT_THAT(failure_of([&] { store.index("group", {{"/group"}}); }), HasSubstr("\"asset/4\""));
  EXPECT_EQ(store.indexes().size(), 1U);
}

TEST_F(Collections, ThePlannerTakesTheIndexThatNarrowsMost) {
  Store store = open("a.db");
  load_assets(store, 20);
  store.index("a", {{"/group"}});
  store.index("b", {{"/group", "/id"}});
  store.index("c", {{"/other", "/id"}});
  damage("asset/13");
  EXPECT_THAT(names_found(open("a.db"), {.filter = {{"/group", 3}, {"/id", {{"$lt", 10}}}}}), ElementsAre("asset/3"));
}

TEST_F(Collections, AStoreHasTheSecondFormatOnlyWhileItHasAnIndex) {
  Store store = open("a.db");
  const Index odd{{"/x'); DROP TABLE log; --"}, "'%"};
  set(store.document("'%1"), odd.paths[0], "\"; --");
  store.index("'; --", odd);
  EXPECT_EQ(format(), 2);
  EXPECT_EQ(open("a.db").indexes().at("'; --"), odd);
  EXPECT_THAT(names_found(store, {{{odd.paths[0], "\"; --"}}, {.prefix = "'%"}}), ElementsAre("'%1"));
  store.remove_index("'; --");
  EXPECT_EQ(format(), 1);
  EXPECT_THAT(failure_of([&] { store.remove_index("'; --"); }), HasSubstr("no index"));
  store.verify();
}

TEST_F(Collections, VerifyFindsAKeyThatIsMissingAndIndexingAgainMendsIt) {
  Store store = open("a.db");
  load_assets(store, 5);
  store.index("group", {{"/group"}});
  Sqlite(folder / "a.db").run("DELETE FROM index_keys WHERE document = 4");
  EXPECT_THAT(failure_of([&] { store.verify(); }), HasSubstr(R"("group" does not match the document "asset/3")"));
  store.index("group", {{"/group"}});
  store.verify();
}

TEST_F(Collections, AnEditAtOnePathOfASavedDocumentKeepsItsKeys) {
  Store store = open("a.db");
  set(store.document("asset/big"), "", {{"group", 3}, {"notes", noise(50'000)}, {"n", 0}});
  store.index("group", {{"/group"}});
  open("a.db").document("asset/big").change_at("/n", [](Transaction& tx) { tx.set("/n", 1); });
  EXPECT_THAT(names_found(open("a.db"), group_three), ElementsAre("asset/big"));
}

TEST_F(Collections, ASearchOfManySlicesSeesOneMoment) {
  Store store = open("a.db");
  load_assets(store, 1500);
  // One of the first and the last document is in group 99 at every moment.
  const auto move_to = [&](const char* name, const char* from) {
    store.batch([&] {
      set(store.document(name), "/group", 99);
      set(store.document(from), "/group", 0);
    });
  };
  move_to("asset/0", "asset/999");
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int turn = 0; !stop.stop_requested(); ++turn) {
      turn % 2 == 0 ? move_to("asset/999", "asset/0") : move_to("asset/0", "asset/999");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  for (int search = 0; search < 8; ++search) EXPECT_EQ(store.find({.filter = {{"/group", 99}}}).size(), 1U);
}

TEST_F(Collections, FoundValuesKeepTheirBytesAndLargeNumbers) {
  Store store = open("a.db");
  const Json value{{"bytes", Json::binary({0, 255})}, {"large", UINT64_MAX}, {"real", 0.1}, {"whole", 2.0}};
  set(store.document(), "", value);
  EXPECT_EQ(store.find({}).at(0).value.dump(), value.dump());
}

TEST_F(Collections, ALiveQueryLoadsOnlyWhatChanged) {
  Store store = open("a.db");
  load_assets(store, 40);
  Query query = group_three;
  query.sort = "/id";
  query.limit = 2;
  std::vector<QueryChange> changes;
  const Subscription subscription = store.follow_query(query, [&](const QueryChange& one) { changes.push_back(one); });
  ASSERT_EQ(changes.size(), 1U);
  damage("asset/13");
  damage("asset/33");
  set(store.document("asset/5"), "/color", "red");
  set(store.document("asset/3"), "/group", 4);
  ASSERT_EQ(changes.size(), 2U);
  EXPECT_THAT(changes[1].left, ElementsAre("asset/3"));
  EXPECT_THAT(changes[1].entered, ElementsAre(Found{"asset/23", {{"id", 23}, {"group", 3}}}));
}

TEST_F(Collections, AFeedHearsOfABatchOnceAndOfAFailedOneNever) {
  Store store = open("a.db");
  std::vector<std::vector<std::string>> heard;
  Subscription subscription = store.follow({.prefix = "asset/"}, [&](const Changes& changes) {
    heard.push_back(changes.documents);
    set(store.document("note"), "/heard", heard.size());
  });
  load_assets(store, 2);
  failure_of([&] {
    store.batch([&] {
      set(store.document("asset/lost"), "/a", 1);
      throw Error(ErrorCode::io, "enough");
    });
  });
  subscription.cancel();
  set(store.document("asset/late"), "/a", 1);
  EXPECT_THAT(heard, ElementsAre(ElementsAre("asset/0", "asset/1")));
}

TEST_F(Collections, ACursorOutlastsARebootAndARestoreOfALaterBackup) {
  Store store = open("a.db");
  load_assets(store, 3);
  const std::string early = store.changes().cursor;
  set(store.document("asset/1"), "/a", 1);
  store.backup(folder / "backup.db");
  set(store.document("asset/2"), "/a", 1);
  const std::string late = store.changes().cursor;
  // A copy has no lease, as no file has after a reboot.
  copy_file(folder / "a.db", folder / "rebooted.db");
  set(open("rebooted.db").document("asset/0"), "/a", 1);
  EXPECT_THAT(open("rebooted.db").changes({}, late).documents, ElementsAre("asset/0"));

  overwrite("a.db", contents("backup.db"));
  set(store.document("asset/0"), "/a", 1);
  EXPECT_THAT(store.changes({}, early).documents, ElementsAre("asset/0", "asset/1"));
  EXPECT_FALSE(store.changes({}, early).restarted);
  EXPECT_TRUE(store.changes({}, late).restarted);
  EXPECT_THAT(failure_of([&] { std::ignore = store.changes({}, late + "x"); }), HasSubstr("is not a cursor"));
}

TEST_F(Collections, ACursorOutlastsCutsThatLeftNoStub) {
  Store store = open("a.db");
  load_assets(store, 3);
  const std::string cursor = store.changes().cursor;
  for (unsigned edit = 1; edit < 10; ++edit) set(store.document("asset/1"), "/notes", noise(9000, edit));
  Sqlite other(folder / "a.db");
  ASSERT_GT(other.number("SELECT count(*) FROM log WHERE document = -1"), 0);
  other.run("DELETE FROM log WHERE document = -1");
  EXPECT_THAT(store.changes({}, cursor).documents, ElementsAre("asset/1"));
  store.compact();
  EXPECT_TRUE(store.changes({}, cursor).restarted);
}

TEST_F(Collections, AFailedImportLeavesOpenDocumentsAsTheyWere) {
  Store store = open("a.db");
  load_assets(store, 1);
  const Mirror mirror(store.document("asset/0"));
  std::istringstream lines("{\"id\":0,\"group\":5}\n{\"id\":1}\n\n{\"id\":0}\n");
  EXPECT_EQ(failure_of([&] { store.import_lines(lines, "asset/{/id}"); }),
            "line 4: it has the name \"asset/0\", and so has line 1");
  EXPECT_EQ(shown(store.document("asset/0")), R"({"group":0,"id":0})");
  EXPECT_THAT(mirror.origins, IsEmpty());
  EXPECT_THAT(store.documents(), ElementsAre("asset/0"));

  std::istringstream good(R"({"id":0,"group":5})");
  store.import_lines(good, "asset/{/id}");
  EXPECT_EQ(mirror.json["group"], 5);
  std::ifstream missing(folder / "missing");
  EXPECT_THAT(failure_of([&] { store.import_lines(missing); }), HasSubstr("cannot be read"));
}

}  // namespace
}  // namespace aunar::testing
