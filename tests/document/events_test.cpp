#include "document/replicas.hpp"

namespace {

using namespace aunar;

class Events : public Replicas {
 protected:
  Subscription record(std::string_view path, Unit unit = Unit::code_points) {
    return a.subscribe(path, [this](const Event& event) { events.push_back(event); }, unit);
  }
  [[nodiscard]] std::string last_patch() const {
    Json operations = Json::array();
    for (const Edit& edit : events.back().edits) operations.push_back(to_patch(edit));
    return operations.dump();
  }

  std::vector<Event> events;
};

TEST_F(Events, AMergeIsOneBatchOfSmallEdits) {
  start(R"({"l":[1,2,3],"t":{"$text":"😀 cat"},"s":{"$set":[1,5]}})");
  const Subscription subscription = record("", Unit::utf16);
  splice(b, 2, 3, "dog");
  b.change([](Transaction& tx) {
    tx.move("/l/0", 2);
    tx.add("/s", 3);
  });
  sync();
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].origin, Origin::remote);
  EXPECT_EQ(last_patch(), R"([{"from":"/l/0","op":"move","path":"/l/2"},{"op":"add","path":"/s/1","value":3},)"
                          R"({"at":3,"delete":3,"op":"splice","path":"/t","text":"dog"}])");
}

TEST_F(Events, ASubscriptionToAPathHearsOfThatPathAlone) {
  start(R"({"l":[{"k":1},{"k":2}],"other":0})");
  const Subscription subscription = record("/l/0/k");
  set(a, "/other", "1");
  set(a, "/l/1/k", "3");
  EXPECT_TRUE(events.empty());
  remove(a, "/l/0");
  EXPECT_EQ(last_patch(), R"([{"op":"replace","path":"/l/0/k","value":3}])");
  remove(a, "/l");
  EXPECT_EQ(last_patch(), R"([{"op":"remove","path":"/l/0/k"}])");
  EXPECT_EQ(events.back().origin, Origin::local);
}

TEST_F(Events, ConflictsOpenAndClose) {
  start(R"({"card":{"k":1}})");
  const Subscription subscription = record("/card");
  remove(a, "/card");
  set(b, "/card/k", "2");
  sync();
  EXPECT_TRUE(events.back().edits.empty());
  EXPECT_EQ(events.back().opened, a.conflicts());
  a.change([](Transaction& tx) { tx.restore("/card"); });
  EXPECT_EQ(events.back().closed, events[1].opened);
  EXPECT_EQ(events.back().closed.size(), 1U);
}

TEST_F(Events, EndWithTheHandleWhichMayOutliveTheDocument) {
  Subscription subscription = record("");
  Subscription survivor = Document().subscribe("", [](const Event&) {});
  set(a, "/k", "1");
  subscription = std::move(survivor);
  set(a, "/k", "2");
  EXPECT_EQ(events.size(), 1U);
}

TEST_F(Events, AListenerThatThrowsStopsNeitherTheChangeNorTheOthers) {
  int errors = 0;
  a.on_listener_error([&](const std::exception_ptr&) { ++errors; });
  const Subscription thrower = a.subscribe("", [](const Event&) { throw std::runtime_error("no"); });
  const Subscription subscription = record("");
  set(a, "/k", "1");
  EXPECT_EQ(errors, 1);
  EXPECT_EQ(events.size(), 1U);
  EXPECT_EQ(view(a), R"({"k":1})");
}

TEST_F(Events, AListenersEditIsAnnouncedAfterTheEventThatItHeard) {
  Subscription editor;
  editor = a.subscribe("", [&](const Event&) {
    editor.cancel();
    set(a, "/second", "2");
  });
  const Subscription subscription = record("");
  set(a, "/first", "1");
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].edits.at(0).path, "/first");
  EXPECT_EQ(events[1].edits.at(0).path, "/second");
}

TEST_F(Events, AChangeThatCannotBeStoredDoesNotHappen) {
  const Subscription subscription = record("");
  const auto full_disk = [](const Delta&) { throw std::runtime_error("full"); };
  EXPECT_THROW(a.change([](Transaction& tx) { tx.set("/k", 1); }, UndoStep::separate, full_disk), std::runtime_error);
  EXPECT_TRUE(events.empty());
  EXPECT_TRUE(a.state().empty());
}

}  // namespace
