// What a store keeps of a record that a merge removed while it was being edited.

#include "store_history/support.hpp"

namespace aunar::testing {
namespace {

const Json whole_task = {{"title", "Paint"}, {"done", true}};

class RemovedRecords : public WithHistory {
 protected:
  /// "a" has written inside a task, and "b" has removed it. Neither has heard of that.
  void diverge(const StoreOptions& options = {}, std::size_t padding = 0) {
    for (const char* name : {"a", "b"}) std::filesystem::remove(folder / name);
    set(open("b").document(), "", {{"task", {{"title", "Paint"}}}, {"other", 1}});
    for (std::size_t i = 0; padding > 0 && i < 4; ++i)
      set(open("b").document(), "/p" + std::to_string(i), std::string(padding, 'x'));
    open("a").merge(open("b"));
    edit = set(open("a", options).document(), "/task/done", true);
    removal = open("b").document().change([](Transaction& tx) { tx.remove("/task"); });
  }

  static Json was(const StoredDocument& document) { return document.conflicts("/task").at(0).was.value_or(Json()); }
  [[nodiscard]] Json was_in_part() const {
    return open("a").document().view_at(
        "/task", [](const Document& part) { return part.conflicts("/task").at(0).was.value_or(Json()); });
  }
  [[nodiscard]] std::int64_t records() const {
    return Sqlite(folder / "a").number("SELECT count(*) FROM records WHERE CAST(key AS TEXT) LIKE 'aunar.was.%'");
  }

  Delta edit;
  Delta removal;
};

TEST_F(RemovedRecords, ItIsSeenByEveryProcessUntilTheConflictCloses) {
  for (const StoreOptions& options : each_way_to_commit()) {
    diverge(options);
    const StoredDocument watching = open("a").document();
    shown(watching);
    {
      StoredDocument document = open("a", options).document();
      document.merge(removal);
      EXPECT_EQ(was(document), whole_task);
    }
    EXPECT_EQ(was(watching), whole_task);
    EXPECT_EQ(format("a"), 1);
    for (unsigned i = 0; i < 4; ++i) {
      open("a", options).document().change_at("/other", [&](Transaction& tx) { tx.set("/other", noise(9000, i + 1)); });
    }
    ASSERT_GT(open("a").info().documents.at(0).snapshot_bytes, 0U);
    EXPECT_EQ(was(open("a", options).document()), whole_task);
    EXPECT_EQ(was_in_part(), whole_task);

    open("a", options).document().change_at("/task", [](Transaction& tx) { tx.restore_whole("/task"); });
    EXPECT_EQ(watching.to_json("/task", OnConflict::fail), whole_task);
    EXPECT_EQ(records(), 0);
  }
}

TEST_F(RemovedRecords, ALargeDocumentKeepsItThroughAMergeAsideAndAChangeToAnotherPart) {
  diverge({}, 1'500'000);
  merge_aside(open("a"), removal);
  open("a").document().change_at("/other", [](Transaction& tx) { tx.set("/other", 2); });
  EXPECT_EQ(was(open("a").document()), whole_task);
  EXPECT_EQ(was_in_part(), whole_task);
}

TEST_F(RemovedRecords, CompactionDropsItFromTheFileAndFromMemory) {
  for (const StoreOptions& options : each_way_to_commit()) {
    diverge();
    Store store = open("a", options);
    StoredDocument document = store.document();
    document.merge(removal);
    store.flush();
    const StoredDocument watching = open("a").document();
    EXPECT_EQ(was(watching), whole_task);
    store.compact();
    EXPECT_EQ(was(document), Json());
    EXPECT_EQ(was(watching), Json());
    EXPECT_EQ(records(), 0);
    EXPECT_TRUE(refuses(ErrorCode::not_found, "/task",
                        [&] { document.change([](Transaction& tx) { tx.restore_whole("/task"); }); }));
  }
}

TEST_F(RemovedRecords, AnEditThatCrossesARemovalOnItsWayToTheExecutorHasIt) {
  diverge();
  open("c").merge(open("a"));
  std::mutex mutex;
  std::vector<std::function<void()>> tasks;
  Store store = open("c", {.executor = [&](std::function<void()> task) {
                       const std::lock_guard lock(mutex);
                       tasks.push_back(std::move(task));
                     }});
  const StoredDocument document = store.document();
  open("b").document().merge(edit);
  open("b").document().change([](Transaction& tx) { tx.drop("/task"); });
  store.merge(open("b"));
  set(document, "/task/by", "Ana");
  while (document.conflicts().empty()) {
    std::unique_lock lock(mutex);
    const auto waiting = std::exchange(tasks, {});
    lock.unlock();
    for (const auto& task : waiting) task();
  }
  store.flush();
  EXPECT_EQ(was(open("c").document()), (Json{{"title", "Paint"}, {"done", true}, {"by", "Ana"}}));
}

TEST_F(RemovedRecords, AnEditorThatSavesIntoWhatWasRemovedGetsItFromTheHistory) {
  for (const StoreOptions& options : each_way_to_commit()) {
    std::filesystem::remove(folder / "a");
    Store store = keeping("a", "forever", options);
    StoredDocument document = store.document();
    set(document, "/task", {{"title", "Paint"}, {"by", "noon"}});
    store.flush();
    const Reading reading = document.read("/task/by");
    document.change([](Transaction& tx) { tx.remove("/task"); });
    document.change([&](Transaction& tx) { tx.set(reading.token, "night"); });
    EXPECT_EQ(was(document).value("title", ""), "Paint");
    store.flush();
    EXPECT_EQ(was(open("a").document()), was(document));
  }
}

TEST_F(RemovedRecords, TheStoreThatRemovedItHasItOnlyFromItsHistory) {
  diverge();
  open("b").document().merge(edit);
  EXPECT_EQ(was(open("b").document()), Json());

  for (const StoreOptions& options : each_way_to_commit()) {
    for (const std::size_t padding : {0U, 100'000U}) {
      diverge({}, padding);
      std::filesystem::remove(folder / "b");
      keeping("b").merge(open("a"));
      open("b", options).document().change([](Transaction& tx) { tx.remove("/task"); });
      const Delta late = set(open("a").document(), "/task/by", "Ana");
      padding > 0 ? merge_aside(open("b", options), late) : void(open("b", options).document().merge(late));
      EXPECT_EQ(was(open("b").document()).value("title", ""), "Paint");
    }
  }
}

}  // namespace
}  // namespace aunar::testing
