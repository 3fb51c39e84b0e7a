// Calls that are made from inside others.

#include <thread>

#include "store/support.hpp"

namespace aunar::testing {
namespace {

using Reentry = InFolder;

TEST_F(Reentry, InsideAViewTheWholeStoreCanBeReadAndTheDocumentStandsStill) {
  Store store = open("a");
  StoredDocument document = store.document();
  set(document, "/n", 1);
  int heard = 0;
  const Subscription counter = document.subscribe("", [&](const Event&) { ++heard; });
  std::optional<Subscription> cancelled = document.subscribe("", [&](const Event&) { heard += 100; });
  document.view([&](const Document&) {
    EXPECT_EQ(store.summary(), open("a").summary());
    set(open("a").document(), "/n", 2);
    store.refresh();
    cancelled.reset();
    EXPECT_EQ(shown(document, "/n"), "1");
    open("b").merge(store.bundle());
    return heard;
  });
  EXPECT_EQ(shown(open("b").document(), "/n"), "2");
  const StoredDocument unread = store.document("unread");
  store.refresh();
  EXPECT_EQ(heard, 1);
}

TEST_F(Reentry, AReadMayStandInsideAWriteAndNotTheReverse) {
  Store store = open("a");
  const auto storage = store.storage();
  const auto write_in_read = [&] { storage->read([&] { set(store.document(), "/n", 1); }); };
  EXPECT_TRUE(refuses(ErrorCode::misuse, "inside a read", write_in_read));
  store.batch([&] {
    set(store.document(), "/n", 2);
    storage->read([&] { EXPECT_EQ(storage->extent().end, 1); });
    EXPECT_TRUE(refuses(ErrorCode::misuse, "while it is in use", [&] { store.compact(); }));
  });
  EXPECT_EQ(shown(open("a").document()), R"({"n":2})");
}

TEST_F(Reentry, WithBackgroundCommitWhatWouldDeadlockIsRefused) {
  Store store = open("a", {.commit = Commit::background});
  const StoredDocument document = store.document();
  document.view([&](const Document&) {
    EXPECT_TRUE(refuses(ErrorCode::misuse, "from inside", [&] { increment(document, "/n"); }));
    return shown(document);
  });
  store.batch([&] {
    EXPECT_TRUE(refuses(ErrorCode::misuse, "in a batch", [&] { increment(document, "/n"); }));
    std::thread([&] { increment(document, "/n"); }).join();
    EXPECT_TRUE(refuses(ErrorCode::misuse, "in a batch", [&] { store.flush(); }));
    EXPECT_TRUE(store.documents().empty());
  });
  store.flush();
  EXPECT_EQ(shown(open("a").document()), R"({"n":1})");
}

TEST_F(Reentry, AListenerThatAnotherCancelsDoesNotHearWhatWasWaitingForIt) {
  StoredDocument document = open("a").document();
  std::optional<Subscription> second;
  const Subscription first = document.subscribe("", [&](const Event&) { second.reset(); });
  bool heard = false;
  second = document.subscribe("", [&](const Event&) { heard = true; });
  set(document, "/n", 1);
  EXPECT_FALSE(second || heard);
}

}  // namespace
}  // namespace aunar::testing
