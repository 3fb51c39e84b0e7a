#include "device.hpp"

namespace past {
namespace {

class RemovedRecords : public TwoDevices {
 protected:
  /// Ana removes the middle card while Bo votes for it and edits it.
  void remove_during_an_edit() {
    ana.set("/cards", R"([1,{"title":"Paint","votes":{"$counter":2},"notes":{"$text":"two coats"},"done":false},3])");
    sync(ana, bo);
    card = "/cards/" + ana.document.element_id("/cards/1");
    ana.change([](Transaction& tx) { tx.move("/cards/0", 2), tx.move("/cards/1", 0); });
    sync(ana, bo);
    ana.remove(card);
    bo.change([&](Transaction& tx) {
      tx.increment(card + "/votes"), tx.splice(card + "/notes", 4, 0, "thin "), tx.set(card + "/done", true);
    });
  }
  void restore(Device& device) const {
    device.change([&](Transaction& tx) { tx.restore_whole(card); });
  }

  static constexpr const char* whole = R"([3,{"done":true,"notes":"two thin coats","title":"Paint","votes":3},1])";
  std::string card;
};

TEST_F(RemovedRecords, ComeBackWholeInTheirPlaceWithTheConcurrentWrites) {
  remove_during_an_edit();
  sync(ana, bo);
  EXPECT_EQ(bo.document.conflicts().at(0).was, parse_json(whole)[1]);
  EXPECT_EQ(bo.document.conflicts("", Syntax::typed).at(0).was.value().at("votes"), parse_json(R"({"$counter":3})"));
  EXPECT_EQ(ana.document.conflicts(), bo.document.conflicts());
  EXPECT_FALSE(ana.document.conflicts().at(0).was);
  EXPECT_TRUE(refuses(ErrorCode::not_found, "has not kept", [&] { restore(ana); }));

  const Bytes saved = detail::take_removed(bo.document).value();
  EXPECT_FALSE(detail::take_removed(bo.document));
  detail::keep_removed(bo.document, saved);
  restore(bo);
  sync(ana, bo);
  EXPECT_EQ(ana.view("/cards"), whole);
  EXPECT_TRUE(ana.document.conflicts().empty());
  EXPECT_EQ(detail::take_removed(bo.document), Bytes());
}

TEST_F(RemovedRecords, ComeBackOnceIfTheRemoverBringsThemFromItsHistoryToo) {
  ana.keep("1d");
  remove_during_an_edit();
  sync(ana, bo);
  EXPECT_EQ(ana.document.conflicts().at(0).was.value().at("votes"), 2);
  restore(ana);
  EXPECT_EQ(ana.view("/cards"), whole);
  restore(bo);
  sync(ana, bo);
  EXPECT_EQ(ana.view("/cards"), whole);
  EXPECT_TRUE(ana.document.conflicts().empty());
}

TEST_F(RemovedRecords, AreFoundInTheHistoryForALateSaveOfAnOpenEditor) {
  bo.keep("1d");
  bo.set("/task", R"({"title":"Paint","done":false})");
  const Token editor = bo.document.read("/task/title").token;
  ana.take(bo);
  ana.remove("/task");
  bo.take(ana);
  bo.change([&](Transaction& tx) { tx.set(editor, "Sand"); });
  bo.change([](Transaction& tx) { tx.restore_whole("/task"); });
  EXPECT_EQ(bo.view("/task"), R"({"done":false,"title":"Sand"})");
}

TEST_F(RemovedRecords, StayWholeIfAnotherDropsTheRemainsMeanwhile) {
  remove_during_an_edit();
  sync(ana, bo);
  restore(bo);
  ana.change([&](Transaction& tx) { tx.drop(card); });
  sync(ana, bo);
  EXPECT_EQ(ana.view("/cards"), whole);
}

TEST_F(RemovedRecords, KeepTheirOldMarksAndThoseMadeMeanwhile) {
  ana.set("/t", R"({"$text":"one two","$marks":[{"from":0,"to":3,"name":"bold"}]})");
  sync(ana, bo);
  ana.remove("/t");
  bo.change([](Transaction& tx) { tx.splice("/t", 7, 0, "!"), tx.mark("/t", 4, 7, "italic"); });
  const Json spans = bo.document.spans("/t");
  sync(ana, bo);
  bo.change([](Transaction& tx) { tx.restore_whole("/t"); });
  ana.change([](Transaction& tx) { tx.drop("/t"); });
  sync(ana, bo);
  EXPECT_EQ(ana.document.spans("/t"), spans);
}

TEST_F(RemovedRecords, BringBackTheirOpenConflicts) {
  ana.set("/task/title", R"("a")");
  bo.set("/task/title", R"("b")");
  sync(ana, bo);
  ana.remove("/task");
  bo.set("/task/done", "true");
  bo.take(ana);
  bo.change([](Transaction& tx) { tx.restore_whole("/task"); });
  EXPECT_EQ(bo.view("/task"), R"({"done":true,"title":{"$conflict":["a","b"]}})");
}

TEST_F(RemovedRecords, BringBackWholeWhatWasRemovedInsideThemBefore) {
  ana.keep("1d");
  ana.set("/p", R"({"name":"P","c":{"title":"T","s":{"$text":"ab"},"v":{"$counter":1}},"l":[{"y":2,"z":1}]})");
  sync(ana, bo);
  bo.change([](Transaction& tx) { tx.splice("/p/c/s", 1, 0, "X"), tx.increment("/p/c/v"), tx.set("/p/l/0/z", 7); });
  const std::string seen = bo.view("/p");
  for (const char* const path : {"/p/c", "/p/l/0", "/p"}) {
    ana.remove(path);
    bo.take(ana);
  }
  ana.take(bo);
  for (Device* const device : {&ana, &bo}) {
    device->change([](Transaction& tx) { tx.restore_whole("/p"); });
    EXPECT_EQ(device->view("/p"), seen);
  }
  sync(ana, bo);
  EXPECT_EQ(bo.view("/p"), seen);
  EXPECT_TRUE(bo.document.conflicts().empty());
}

TEST_F(RemovedRecords, OfATreeComeBackUnderTheirParentsWithTheirChildren) {
  ana.set("/tree", R"({"$tree":[{"n":0},{"n":1,"children":[{"n":2},{"n":3,"children":[{"n":4},{"n":5}]}]},{"n":6}]})");
  sync(ana, bo);
  ana.remove("/tree/1");
  bo.set("/tree/1/children/1/n", "33");
  const std::string node = bo.view("/tree/1/children/1");
  bo.take(ana);
  bo.change([&, path = bo.document.conflicts().at(0).path](Transaction& tx) { tx.restore_whole(path); });
  EXPECT_EQ(bo.view("/tree/1"), R"({"children":[)" + node + R"(],"n":1})");
  EXPECT_TRUE(bo.document.conflicts().empty());
}

}  // namespace
}  // namespace past
