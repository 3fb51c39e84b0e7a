#include "store/simulated_disk.hpp"
#include "store/support.hpp"

namespace aunar::testing {
namespace {

using Names = std::vector<std::string>;
using Evicting = InQuickFolder;

Selection only(const char* name) { return {.documents = {name}}; }

TEST_F(Evicting, RefusesUnsentChangesUnlessForcedAndTellsNobody) {
  Store store = open("a");
  Store peer = open("b");
  store.keep_history("forever");
  for (const char* name : {"sent", "unsent"}) set(store.document(name), "/n", 1);
  store.sync(peer);
  set(store.document("unsent"), "/n", 2);
  const std::string before = contents("a");
  EXPECT_TRUE(refuses(ErrorCode::conflict, R"(changes to "unsent": sync first)", [&] { store.evict({}); }));
  EXPECT_TRUE(contents("a") == before);

  EXPECT_EQ(store.evict({}, true), (Names{"sent", "unsent"}));
  EXPECT_TRUE(store.documents().empty() && store.unsent().empty() && store.evict({}).empty());
  EXPECT_TRUE(store.summary().versions.empty() && store.bundle().parts.empty());
  EXPECT_EQ(Sqlite(folder / "a").number("SELECT count(*) FROM sqlite_schema WHERE name = 'history'"), 0);
  store.verify();

  const std::uint64_t revision = peer.revision();
  store.sync(peer, {}, true);
  EXPECT_EQ(peer.revision(), revision);
  EXPECT_EQ(shown(store.document("unsent")), R"({"n":1})");
  EXPECT_TRUE(store.unsent().empty());
  store.verify();
}

TEST_F(Evicting, CostsOtherDocumentsNeitherAWriterNorAComparisonOfVersions) {
  Store store = open("a");
  Store peer = open("b");
  const Selection kept{.prefix = "kept/"};
  store.batch([&] {
    for (int number = 0; number < 200; ++number) increment(store.document("kept/" + std::to_string(number)), "/n");
  });
  store.sync(peer, kept);
  for (int round = 0; round < 5; ++round) {
    increment(store.document("page"), "/n");
    store.sync(peer, only("page"));
    store.evict(only("page"));
    increment(store.document("kept/0"), "/n");
    const StoreSync outcome = store.sync(peer, kept);
    EXPECT_LT(outcome.sent_bytes + outcome.received_bytes, 600U);
  }
  EXPECT_EQ(store.document("kept/0").version().writers().size(), 1U);
  store.sync(peer, only("page"), true);
  EXPECT_EQ(shown(store.document("page")), R"({"n":5})");
}

TEST_F(Evicting, HasEachPeerSendAgainWhatItHadBeenToldWasStored) {
  Store store = open("a");
  Store stale = open("b");
  Store ahead = open("c");
  increment(store.document(), "/n");
  store.sync(stale);
  increment(ahead.document(), "/n");
  store.sync(ahead);
  store.evict({});
  store.sync(stale);
  EXPECT_EQ(shown(store.document()), R"({"n":1})");
  store.sync(ahead);
  EXPECT_EQ(shown(store.document()), R"({"n":2})");
}

TEST_F(Evicting, NeverUsesADotAgainInAnyHandleOrProcess) {
  for (const Commit commit : {Commit::on_return, Commit::background}) {
    const std::string file = commit == Commit::background ? "background" : "direct";
    Store peer = open(file + "-peer");
    Version issued;
    std::int64_t count = 0;
    const auto count_one = [&](Store& store) {
      const StoredDocument document = store.document();
      const Version before = document.version();
      const Version dots = increment(document, "/n").version().difference(before);
      ASSERT_TRUE(dots.difference(issued) == dots);
      issued.join(dots);
      ++count;
      peer.merge(store);
    };
    for (int round = 0; round < 4; ++round) {
      Store store = open(file, {.commit = commit});
      count_one(store);
      store.evict({}, true);
      count_one(store);
      {
        const StoredDocument held = store.document();
        open(file).evict({}, true);
        store.refresh();
        EXPECT_EQ(shown(held), "{}");
        count_one(store);
      }
      count_one(store);
      if (round % 2 == 0) store.sync(peer, {}, true);
      store.evict({}, true);
    }
    EXPECT_EQ(peer.document().to_json("/n", OnConflict::fail), count);
  }
}

TEST_F(Evicting, ShowsToListenersOnceItIsCommitted) {
  Store store = open("a");
  set(store.document(), "/n", 1);
  const Mirror mirror(store.document());
  store.batch([&] {
    store.evict({}, true);
    EXPECT_EQ(mirror.json.size(), 1U);
  });
  EXPECT_EQ(mirror.json, Json::object());
  set(store.document(), "/n", 2);
  store.evict({}, true);
  EXPECT_EQ(mirror.json, Json::object());
}

TEST_F(Evicting, LeavesADeletionSoThatALateEditCannotReviveIt) {
  Store store = open("a");
  set(store.document(), "/n", 1);
  set(open("b").document(), "/late", 1);
  store.delete_document("main");
  EXPECT_TRUE(store.evict({}, true).empty());
  store.merge(open("b"));
  EXPECT_TRUE(store.document().deleted());
}

TEST_F(Evicting, KeepsRelease1OutOfTheFileAndOfItsBackups) {
  Store store = open("a");
  const Version first = set(store.document(), "/n", 1).version();
  store.evict({}, true);
  store.compact();
  store.backup(folder / "copy");
  for (const char* file : {"a", "copy"}) {
    EXPECT_EQ(Sqlite(folder / file).number("PRAGMA user_version"), 2);
    EXPECT_TRUE(open(file).documents().empty());
    EXPECT_EQ(first.difference(set(open(file).document(), "/n", noise(40'000)).version()), first);
    open(file).verify();
  }
}

TEST_F(Evicting, TakesAllOrNoneInAPowerCut) {
  for (const char* name : {"x", "y"}) set(open("a").document(name), "/v", noise(9000));
  std::vector<SimulatedDisk::Image> images;
  {
    std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    SimulatedDisk disk;
    Store store = open("a");
    disk.before_change = [&] { images.push_back(disk.after_power_cut(random)); };
    store.evict({}, true);
    images.push_back(disk.after_power_cut(random));
  }
  std::set<std::size_t> left;
  for (const SimulatedDisk::Image& image : images) {
    for (const char* name : {"a", "a-journal"}) std::filesystem::remove(folder / name);
    for (const auto& [path, content] : image) overwrite(path, content);
    open("a").verify();
    left.insert(open("a").documents().size());
  }
  EXPECT_EQ(left, (std::set<std::size_t>{0, 2}));
}

}  // namespace
}  // namespace aunar::testing
