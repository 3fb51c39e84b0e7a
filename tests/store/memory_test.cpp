// Which documents a store keeps in memory. One that it does not have is seen to be read from the file.

#include <atomic>

#include "store/statement_hook.hpp"

namespace aunar::testing {
namespace {

using namespace std::chrono_literals;

class Memory : public InQuickFolder {
 protected:
  /// Has the store count in `loads` each time that it reads a snapshot.
  void count_loads(HookedStore& store) {
    store.before = [this](std::string_view sql) { loads += sql.find("part > 0") != std::string_view::npos ? 1 : 0; };
  }
  /// How many documents the last of several passes over them all has to load.
  int loads_in_a_cycle(int documents, std::size_t bytes, const StoreOptions& options = {}) {
    HookedStore store(folder / "a", options);
    store->batch([&] {
      for (int i = 0; i < documents; ++i) set(store->document(std::to_string(i)), "/x", noise(bytes));
    });
    store->compact();
    count_loads(store);
    for (int pass = 0; pass < 3; ++pass) {
      loads = 0;
      for (int i = 0; i < documents; ++i) EXPECT_FALSE(store->document(std::to_string(i)).version().empty());
    }
    return loads;
  }

  std::atomic<int> loads = 0;
};

TEST_F(Memory, ManySmallDocumentsAllStay) { EXPECT_EQ(loads_in_a_cycle(600, 10), 0); }

TEST_F(Memory, ACycleOverAFewTooManyLoadsOnlySome) {
  const int loaded = loads_in_a_cycle(260, 100'000);
  EXPECT_GT(loaded, 0);
  EXPECT_LT(loaded, 65);
}

TEST_F(Memory, ASmallNumberOfDocumentsIsKeptTo) { EXPECT_GE(loads_in_a_cycle(20, 10, {.cached_documents = 5}), 15); }

TEST_F(Memory, BackgroundCommitKeepsACopyOnlyWhileOthersWrite) {
  set(open("a").document(), "/x", 0);
  open("a").compact();
  HookedStore store(folder / "a", {.commit = Commit::background, .executor = [](const std::function<void()>&) {}});
  // A batch keeps the store's own thread away from the hook.
  store->batch([&] { count_loads(store); });
  const StoredDocument document = store->document();
  const auto commit = [&](int value) {
    set(document, "/x", value);
    store->flush();
  };
  commit(1);
  commit(2);
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(shown(open("a").document()), R"({"x":2})");

  // The executor runs nothing, so these edits are concurrent with the other process's.
  set(open("a").document(), "/x", "theirs");
  commit(3);
  commit(4);
  EXPECT_EQ(loads, 2);
  EXPECT_EQ(open("a").count_conflicts().at("main"), 1U);
  store->unload_idle(0ms);
  commit(5);
  EXPECT_EQ(loads, 3);
  open("a").verify();
  store->batch([&] { store.before = nullptr; });
}

}  // namespace
}  // namespace aunar::testing
