// Whose name a store's writes carry, and which sides of a conflict it takes for its own.

#include <aunar/store/tracked_file.hpp>
#include <aunar/types/counters.hpp>

#include "store_history/support.hpp"

namespace aunar::testing {
namespace {

using StoreAuthors = WithHistory;

std::optional<std::string> author_of(const StoredDocument& document, std::string_view path) {
  return document.blame(path).at(0).author;
}

TEST_F(StoreAuthors, EachWayToWriteCarriesTheNameAndTheFileKeepsItsFormat) {
  for (const StoreOptions& options : each_way_to_commit("Ana")) {
    std::filesystem::remove(folder / "a");
    set(open("a").document(), "/undone", 0);
    {
      const Store store = open("a", options);
      StoredDocument document = store.document();
      document.change_at("/part", [](Transaction& tx) { tx.set("/part", 1); });
      set(document, "/plain", 1);
      document.enable_undo();
      set(document, "/redone", 1);
      document.undo();
      document.redo();
    }
    set(open("a").document(), "/nameless", 1);
    set(open("a", {.author = "Ben"}).document(), "/other", 1);
    const StoredDocument document = open("a").document();
    for (const char* path : {"/part", "/plain", "/redone"}) EXPECT_EQ(author_of(document, path), "Ana") << path;
    EXPECT_EQ(author_of(document, "/nameless"), std::nullopt);
    EXPECT_EQ(author_of(document, "/other"), "Ben");
    EXPECT_EQ(format("a"), 1);
  }
}

TEST_F(StoreAuthors, ATrackedFilesEditsCarryItToo) {
  const Store store = open("a", {.author = "Ana"});
  const auto tracked = detail::TrackedFile::open(store, "main", folder / "file.json", {}, {});
  for (const char* text : {R"({"x":1})", R"({"x":1,"y":2})"}) {
    overwrite("file.json", text);
    tracked->look();
  }
  EXPECT_EQ(author_of(store.document(), "/y"), "Ana");
}

TEST_F(StoreAuthors, TheNameOutlastsARestoreAndALargeMerge) {
  for (const StoreOptions& options : {StoreOptions{.author = "Ana"}, {.commit = Commit::background, .author = "Ana"}}) {
    std::filesystem::remove(folder / "a");
    Store store = open("a", options);
    merge_aside(store, Delta::from_template({{"large", noise(300'000)}}));
    const StoredDocument document = store.document();
    set(document, "/merged", 1);
    store.backup(folder / "backup");
    set(document, "/lost", 1);
    store.flush();
    store.batch([&] { overwrite("a", contents("backup")); });
    while (!document.get("/lost").empty()) store.refresh();
    set(document, "/restored", 1);
    for (const char* path : {"/merged", "/restored"}) EXPECT_EQ(author_of(document, path), "Ana") << path;
  }
}

TEST_F(StoreAuthors, EachAuthorKeepsOneWriterAndNotesGoWithTheirValues) {
  const auto overwrite_as = [&](const char* author) {
    open("a", {.author = author}).document().change_at("/v", [](Transaction& tx) { tx.set("/v", 1); });
    move_clock(std::chrono::minutes(2));
    return open("a").document().view([](const Document& document) { return document.save().size(); });
  };
  std::size_t early = 0;
  std::size_t late = 0;
  for (int i = 0; i < 100; ++i) {
    for (const char* author : {"Ana", "", "Ben"}) (i < 3 ? early : late) = overwrite_as(author);
  }
  EXPECT_EQ(open("a").document().version().writers().size(), 3U);
  EXPECT_LT(late, early + 40);
}

TEST_F(StoreAuthors, AValueOfAnotherTypeStaysAsItIs) {
  for (const StoreOptions& options : each_way_to_commit("Ana")) {
    open("a", options).value<PNCounter>("stock").change([](PNCounter& counter, Writer me) {
      return counter.increment(me, 5);
    });
  }
  EXPECT_EQ(open("a").value<PNCounter>("stock").get().value(), 15);
  EXPECT_EQ(open("a").info().documents.at(0).type, type_name<PNCounter>());
}

class OwnSides : public WithHistory {
 protected:
  /// The values that a store takes for its own, at each conflict.
  static std::string own(const Store& store) {
    std::string values;
    const StoredDocument document = store.document();
    for (const Conflict& conflict : document.conflicts()) {
      for (const std::size_t side : document.own_sides(conflict))
        values += conflict.values[side].json.get<std::string>();
    }
    return values;
  }
};

TEST_F(OwnSides, TheyAreWhatTheStoreWroteUnderAnyAuthorInAnyWayAndAcrossReboots) {
  std::string expected;
  char value = 'a';
  for (const char* author : {"", "Ana", "Ben"}) {
    for (const StoreOptions& options : each_way_to_commit(author)) {
      const std::string path = std::string("/") + value;
      set(open("a", options).document(), path, std::string(1, value));
      set(open("b", {.author = author}).document(), path, "!");
      expected += value++;
      if (value % 2 == 0) lose_leases();
    }
  }
  open("a").merge(open("b"));
  EXPECT_EQ(own(open("a")), expected);
  lose_leases();
  EXPECT_EQ(own(open("a", {.mode = OpenMode::read_only})), expected);
  open("a").backup(folder / "backup");
  EXPECT_EQ(own(open("backup")), expected);
  open("b").merge(open("a"));
  EXPECT_EQ(own(open("b")), std::string(9, '!'));
}

TEST_F(OwnSides, ACopyDoesNotClaimWhatTheOriginalWritesAfterwards) {
  for (const StoreOptions& options : each_way_to_commit("Ana")) {
    for (const std::size_t padding : {0U, 300'000U}) {
      for (const char* name : {"a", "b"}) std::filesystem::remove(folder / name);
      set(open("a", options).document(), "/start", 0);
      overwrite("b", contents("a"));
      set(open("a", options).document(), "/v", "a");
      set(open("a", options).document(), "/padding", noise(padding));
      set(open("b", options).document(), "/v", "b");
      merge_aside(open("b"), state_of(open("a")));
      merge_aside(open("a"), state_of(open("b")));
      EXPECT_EQ(own(open("a")), "a");
      EXPECT_EQ(own(open("b")), "b");
    }
  }
}

TEST_F(OwnSides, NorDoesOneWhoseFirstCommitIsThatMerge) {
  set(open("a").document(), "/start", 0);
  overwrite("b", contents("a"));
  set(open("a").document(), "/v", "a");
  set(open("c").document(), "/v", "c");
  open("a").merge(open("c"));
  open("b").merge(open("a"));
  EXPECT_EQ(own(open("b")), "");
}

TEST_F(OwnSides, AChangeThatIsStillInTheBackgroundCounts) {
  const Store store = open("a", {.commit = Commit::background});
  set(store.document(), "/v", "a");
  store.document().merge(set(open("b").document(), "/v", "b"));
  EXPECT_EQ(own(store), "a");
}

}  // namespace
}  // namespace aunar::testing
