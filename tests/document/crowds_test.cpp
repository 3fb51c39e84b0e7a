// What is kept about a path with many facts, or a set with many members, agrees with what those say.

#include <aunar/sim/random.hpp>

#include <aunar/document/document.hpp>

#include <gtest/gtest.h>

#include <deque>

namespace {

using namespace aunar;

TEST(Crowds, ACounterOfManyWritersFollowsIncrementsResetsAndUndo) {
  sim::Random random(1);
  std::deque<Document> writers(90);
  Document all;
  std::int64_t expected = 0;
  for (int step = 0; step < 1500; ++step) {
    Document& writer = writers[random.below(writers.size())];
    const auto amount = static_cast<std::int64_t>(random.below(100)) - 30;
    if (step % 100 == 99) {
      writer.merge(all.state());
      writer.enable_undo();
      all.merge(writer.change([](Transaction& tx) { tx.reset("/n"); }));
      ASSERT_EQ(all.to_json("/n", OnConflict::fail), 0);
      step % 200 == 99 ? void(all.merge(writer.undo())) : void(expected = 0);
    } else {
      all.merge(writer.change([&](Transaction& tx) { tx.increment("/n", amount); }));
      expected += amount;
    }
    ASSERT_EQ(all.to_json("/n", OnConflict::fail), expected) << "step " << step;
  }
  EXPECT_EQ(Document::load(all.save()).to_json("/n", OnConflict::fail), expected);
}

TEST(Crowds, OneValueThatDiffersAmongManyIsAConflictForAsLongAsItIsThere) {
  std::deque<Document> writers(300);
  const auto write = [](Document& writer, const Json& value) {
    return writer.change([&](Transaction& tx) { tx.set("/v", value); });
  };
  Document all;
  for (std::size_t count = 1; count <= writers.size(); ++count) {
    all.merge(write(writers[count - 1], "same"));
    Document& odd = writers[count * 7 / 11];
    all.merge(write(odd, "odd"));
    ASSERT_EQ(all.conflicts().size(), count > 1 ? 1U : 0U);
    all.merge(write(odd, "same"));
    ASSERT_TRUE(all.conflicts().empty());
    ASSERT_EQ(all.get("/v").at(0).writers.size(), count);
  }
  for (Document& writer : writers) {
    ASSERT_EQ(all.to_json("/v", OnConflict::fail), "same");
    all.merge(writer.change([](Transaction& tx) { tx.remove("/v"); }));
  }
  EXPECT_TRUE(all.get("/v").empty());
}

TEST(Crowds, ListsThatManyWroteAtOnePathStayApart) {
  Document all;
  for (std::size_t count = 1; count <= 40; ++count) {
    all.merge(Document().change([&](Transaction& tx) { tx.set("/v", Json::array({count})); }));
    ASSERT_EQ(all.get("/v").size(), count);
  }
}

TEST(Crowds, EventsGiveEachMembersIndexWhateverCameBetweenThem) {
  sim::Random random(1);
  Document document;
  const auto edit = [&](Transaction& tx) {
    if (random.chance(0.01) && !tx.get("/s").empty()) tx.remove("/s");
    for (std::size_t left = 1 + random.below(4); left > 0; --left) {
      const auto number = static_cast<int>(random.below(200)) - 50;
      const Json member = random.chance(0.8) ? Json(number) : Json(std::string(20, 'x') + std::to_string(number));
      random.chance(0.6) ? tx.add("/s", member) : tx.discard("/s", member);
    }
  };
  Json mirror;
  const auto follow = [&](const Event& event) {
    for (const Edit& one : event.edits) {
      const auto index = [&] { return std::stoi(one.path.substr(std::string_view("/s/").size())); };
      if (one.kind == EditKind::set) mirror = one.value;
      if (one.kind == EditKind::insert) mirror.insert(mirror.begin() + index(), one.value);
      if (one.kind == EditKind::remove) mirror.erase(index());
    }
  };
  document.change(edit);
  for (int round = 0; round < 30; ++round) {
    document.change(edit);  // With no subscriber.
    mirror = document.to_json("/s", OnConflict::fail);
    const Subscription subscription = document.subscribe("/s", follow);
    for (int step = 0; step < 40; ++step) {
      try {
        document.change(edit, UndoStep::separate, [&](const Delta& /*delta*/) {
          if (step % 7 == 0) throw Error(ErrorCode::io, "the disk is full");
        });
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), ErrorCode::io);
      }
      ASSERT_EQ(mirror, document.to_json("/s", OnConflict::fail));
    }
  }
}

}  // namespace
