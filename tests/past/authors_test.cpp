#include <aunar/sim/random.hpp>

#include "device.hpp"

namespace past {
namespace {

using Authors = TwoDevices;

/// "path author minute from-to" for each entry.
std::string blamed(const Document& document, std::string_view path = "", Unit unit = Unit::code_points) {
  std::string all;
  for (const Blame& blame : document.blame(path, unit)) {
    all += blame.path + " " + blame.author.value_or("nobody");
    if (blame.time) all += " " + std::to_string((*blame.time - new_year) / 1min);
    if (blame.from && blame.to) all += " " + std::to_string(*blame.from) + "-" + std::to_string(*blame.to);
    all += "; ";
  }
  return all;
}

TEST_F(Authors, EachSideOfAConflictHasItsAuthorAndItsMinute) {
  ana.now += 61s;
  ana.set("/color", R"("red")");
  bo.now += 1h;
  bo.set("/color", R"("blue")");
  sync(ana, bo);
  const std::vector<Value> sides = ana.document.conflicts().at(0).values;
  EXPECT_EQ(std::pair(sides[0].author, sides[0].time),
            std::pair(std::optional<std::string>("Bo Ek"), std::optional<Time>(new_year + 1h)));
  EXPECT_EQ(std::pair(sides[1].author, sides[1].time),
            std::pair(std::optional<std::string>("Ana"), std::optional<Time>(new_year + 1min)));
  EXPECT_EQ(Document::load(bo.document.save()).get("/color"), sides);
}

TEST_F(Authors, RemainsMovesAndOverlapsHaveThemToo) {
  ana.set("", R"({"task":{"n":1},"t":{"$text":"pay 100"},"tree":{"$tree":[{},{},{}]}})");
  sync(ana, bo);
  ana.remove("/task");
  bo.set("/task/n", "2");
  ana.change([](Transaction& tx) { tx.import_json("/t", "pay 150"), tx.move("/tree/2", "/tree/0/children/0"); });
  bo.change([](Transaction& tx) { tx.import_json("/t", "pay 170"), tx.move("/tree/2", "/tree/1/children/0"); });
  sync(ana, bo);
  std::map<ConflictKind, std::set<std::string>> authors;
  for (const Conflict& conflict : ana.document.conflicts()) {
    for (const Value& side : conflict.values) authors[conflict.kind].insert(side.author.value_or("nobody"));
  }
  const std::set<std::string> both{"Ana", "Bo Ek"};
  EXPECT_EQ(authors,
            (decltype(authors){
                {ConflictKind::removed, {"Bo Ek"}}, {ConflictKind::overlap, both}, {ConflictKind::moved, both}}));
}

TEST_F(Authors, BlameCoversEveryKind) {
  ana.set("", R"({"c":{"$counter":1},"e":[],"l":[1],"s":{"$set":[5]},"t":{"$text":"añb"}})");
  sync(ana, bo);
  bo.now += 2min;
  bo.change(
      [](Transaction& tx) { tx.increment("/c"), tx.insert("/l/0", 0), tx.add("/s", 4), tx.splice("/t", 2, 0, "😀"); });
  bo.document.set_author("");
  bo.set("/z", "1");
  EXPECT_EQ(blamed(bo.document),
            "/c Bo Ek 2; /e Ana 0; /l/0 Bo Ek 2; /l/1 Ana 0; /s/0 Bo Ek 2; /s/1 Ana 0; "
            "/t Ana 0 0-2; /t Bo Ek 2 2-3; /t Ana 0 3-4; /z nobody; ");
  EXPECT_EQ(blamed(bo.document, "/t", Unit::utf16), "/t Ana 0 0-2; /t Bo Ek 2 2-4; /t Ana 0 4-5; ");
  EXPECT_EQ(blamed(bo.document, "/s/1"), "/s/1 Ana 0; ");
  EXPECT_TRUE(refuses(ErrorCode::not_found, "/nope", [&] { std::ignore = bo.document.blame("/nope"); }));
}

TEST_F(Authors, WhatAnUndoBringsBackIsTheUndoersAndItsBylineIsNoStep) {
  ana.set("/t", R"({"$text":"abc"})");
  sync(ana, bo);
  bo.document.enable_undo();
  bo.splice("/t", 1, 1, "");
  bo.now += 1min;
  bo.document.undo();
  EXPECT_EQ(blamed(bo.document), "/t Ana 0 0-1; /t Bo Ek 1 1-2; /t Ana 0 2-3; ");
  EXPECT_FALSE(bo.document.can_undo());
}

TEST_F(Authors, ABylineGoesWithTheLastOfItsFactsWhoeverRemovesThat) {
  ana.set("", R"({"a":1,"b":2,"t":{"$text":"x"}})");
  Document plain = Document::load(ana.document.save());
  plain.change([](Transaction& tx) { tx.remove("/a"), tx.remove("/t"), tx.set("/b", 3); });
  EXPECT_EQ(mentions(plain, "Ana"), 1U) << "the root is still hers";
  plain.change([](Transaction& tx) { tx.set("", 5); });
  EXPECT_EQ(mentions(plain, "Ana"), 0U);
  ana.remove("");
  EXPECT_EQ(mentions(ana.document, "Ana"), 0U);
}

TEST_F(Authors, OneThatConcurrentRemovalsHaveEmptiedGoesAtTheNextEdit) {
  Device cy("Cy", 3);
  ana.set("/root", "0");
  sync(ana, bo);
  bo.change([](Transaction& tx) { tx.set("/a", 1), tx.set("/b", 2); });
  sync(ana, bo);
  cy.take(ana);
  ana.remove("/a");
  cy.remove("/b");
  sync(ana, cy);
  ana.set("/root", "1");
  EXPECT_EQ(mentions(ana.document, "Bo Ek"), 0U);
}

TEST_F(Authors, ABurstNeedsFewBylinesAndItsLastWritesKeepTheirsThoughTheRestAreReplacedMeanwhile) {
  for (int i = 0; i < 50; ++i) ana.splice("/t", 0, 0, "x");
  const Delta keystroke = ana.document.change([](Transaction& tx) { tx.splice("/t", 0, 0, "y"); });
  EXPECT_LT(keystroke.encode().size(), 32U);
  sync(ana, bo);
  bo.set("", "{}");
  ana.set("/late", "1");
  sync(ana, bo);
  EXPECT_EQ(blamed(bo.document), "/late Ana 0; ");

  bo.remove("/late");
  EXPECT_EQ(mentions(bo.document, "Ana"), 1U);
  Document later =
      Document::load(bo.document.save(), {}, {.now = [] { return (new_year + 31 * 24h).time_since_epoch().count(); }});
  later.change([](Transaction& tx) { tx.set("/n", 1); });
  EXPECT_EQ(mentions(later, "Ana"), 0U);
}

TEST_F(Authors, OverwritesForHoursLeaveOnlyTheBylinesOfWhatIsLive) {
  for (int i = 0; i < 5000; ++i, ana.now += 3s)
    ana.change([&](Transaction& tx) { tx.set("/k" + std::to_string(i % 30), i); });
  EXPECT_LE(mentions(ana.document, "Ana"), 4U);
}

TEST_F(Authors, ABadNameIsRefused) {
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "author", [&] { ana.document.set_author("\xff"); }));
  EXPECT_TRUE(refuses(ErrorCode::limit, "256", [&] { ana.document.set_author(std::string(257, 'x')); }));
}

// Each value and character says who wrote it and when, so the document is its own oracle.
TEST(AuthorsAtRandom, BlameMatchesWhoWroteWhatThroughMergesLoadsAndClocksThatGoBack) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    sim::Random random(seed);
    std::array<Device, 3> devices{{{"0", 1}, {"1", 2}, {"2", 3}}};
    for (int step = 0; step < 250; ++step) {
      const std::size_t who = random.below(3);
      Device& device = devices.at(who);
      if (random.chance(0.05)) device.now = new_year + random.below(20) * 1min + random.below(60) * 1s;
      const auto mark = static_cast<char>('!' + (who * 20) + ((device.now - new_year) / 1min));
      const std::string key = "/m/" + std::to_string(random.below(4)) + "k";
      const std::size_t size = device.document.size("/t");
      const std::size_t at = random.below(size + 1);
      const std::size_t choice = random.below(40);
      if (choice < 5) device.take(devices.at(random.below(3)));
      if (choice >= 5 && choice < 15) device.change([&](Transaction& tx) { tx.set(key, int{mark}); });
      if (choice >= 15 && choice < 30) device.splice("/t", at, 0, std::string(1 + random.below(2), mark));
      if (choice >= 30 && choice < 39) device.splice("/t", at, random.below(size - at + 1), "");
      if (choice == 39 && random.chance(0.3)) device.set("", "{}");

      const Document document = step % 25 == 0 ? Document::load(device.document.save()) : device.document;
      std::map<std::string, std::size_t> sides;
      for (const Blame& blame : document.blame()) {
        const Json json = document.get(blame.path).at(blame.from ? 0 : sides[blame.path]++).json;
        ASSERT_TRUE(blame.author && blame.time) << seed << " " << step << " " << blame.path;
        const auto expected = '!' + (std::stoi(*blame.author) * 20) + ((*blame.time - new_year) / 1min);
        if (json.is_number()) {
          ASSERT_EQ(json, expected) << seed << " " << step;
        }
        for (std::size_t i = blame.from.value_or(0); i < blame.to.value_or(0); ++i)
          ASSERT_EQ(json.get<std::string>().at(i), expected) << seed << " " << step;
      }
    }
  }
}

}  // namespace
}  // namespace past
