#include "device.hpp"

namespace past {
namespace {

class Timelines : public TwoDevices {
 protected:
  /// "id author label paths" for each entry.
  std::string log(std::string_view path = "", std::size_t limit = SIZE_MAX) {
    std::string all;
    for (const HistoryEntry& entry : ana.timeline().log(path, limit)) {
      all += std::to_string(entry.id) + " " + entry.author.value_or("-");
      for (const std::string& other : entry.others) all += "+" + other;
      all += (entry.label ? " (" + *entry.label + ") " : " ") + Json(entry.paths).dump() + "; ";
    }
    return all;
  }
  std::string at(const std::string& when) { return typed(ana.timeline().at(when)); }
  testing::AssertionResult refuses_state(ErrorCode code, const std::string& when, std::string_view words) {
    return refuses(code, words, [&] { at(when); });
  }
  /// Sets /n to 1, 2... a day apart.
  void count_days(int days) {
    for (int day = 1; day <= days; ++day) {
      ana.now += 24h;
      ana.change([&](Transaction& tx) { tx.set("/n", day); });
    }
  }
};

TEST_F(Timelines, ALogSaysWhoChangedWhatEvenByARemovalOrAMergeOfSeveral) {
  Device cy("Cy", 3);
  ana.keep("forever");
  ana.set("/cards", R"([{"t":"a"},{"t":"b"}])");
  bo.take(ana);
  bo.remove("/cards/0");
  ana.take(bo);
  bo.set("/cards/0/t", R"("c")");
  cy.now += 1min;
  cy.set("/x/y", "1");
  bo.take(cy);
  ana.take(bo);
  EXPECT_EQ(log(), R"(3 Cy+Bo Ek ["/cards/0/t","/x/y"]; 2 Bo Ek ["/cards/0"]; 1 Ana ["/cards"]; )");
  EXPECT_EQ(log("/cards/0"), R"(3 Cy+Bo Ek ["/cards/0/t","/x/y"]; 1 Ana ["/cards"]; )");
  EXPECT_EQ(log("", 1), log("/x"));
}

TEST_F(Timelines, AStateIsNamedByItsIdItsLabelOrATimeInAnySpelling) {
  ana.keep("forever");
  count_days(3);
  ana.timeline().checkpoint("1.0 final");
  ana.set("/n", "4");
  for (const char* when : {"2", "2027-01-03", "2027-01-03t23:59:59.9999z", "2027-01-04 00:30:00+01:00",
                           "2027-01-02T20:00:00-04:00", "1d", "3600s"})
    EXPECT_EQ(at(when), R"({"n":2})") << when;
  EXPECT_EQ(at("1.0 final"), R"({"n":3})");
  EXPECT_EQ(at("2999-01-01"), R"({"n":4})");
  EXPECT_EQ(When(new_year + 1234ms).text(), "2027-01-01T00:00:01.234Z");

  EXPECT_TRUE(
      refuses_state(ErrorCode::not_found, "2027-01-01T12:00:00Z", "oldest entry is 1, of 2027-01-02T00:00:00Z"));
  for (const char* id : {"0", "5", "99999999999999999999999"})
    EXPECT_TRUE(refuses_state(ErrorCode::not_found, id, "no entry"));
  EXPECT_TRUE(refuses_state(ErrorCode::not_found, "tuesday", "no checkpoint 'tuesday'"));
  EXPECT_TRUE(refuses_state(ErrorCode::invalid_input, "2027-02-30", "no such day"));
  EXPECT_TRUE(refuses_state(ErrorCode::invalid_input, "2027-01-03T10:00:00", "must end in Z"));
  EXPECT_TRUE(refuses_state(ErrorCode::invalid_input, "2027-01-03T25:00:00Z", "25 is out of range"));
  EXPECT_TRUE(refuses_state(ErrorCode::invalid_input, "2027-1-3", "write it as"));
  for (const char* label : {"1.0 final", "7", "3d", "2027-01-03", ""})
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, "label", [&] { ana.timeline().checkpoint(label); })) << label;
  for (const char* policy : {"", "0d", "90", "-1d", "always", "1.5d"})
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, "no policy", [&] { ana.keep(policy); })) << policy;
}

TEST_F(Timelines, WhatWasHeldWhenThePolicyStartsIsKeptAndNothingBeforeItButCheckpoints) {
  ana.keep("3d");
  ana.set("/n", R"("secret")");
  count_days(1);
  ana.timeline().checkpoint("first");
  count_days(6);
  ana.now += 1h;
  const std::string kept = R"(8 Ana ["/n"]; 7 Ana ["/n"]; 6 Ana ["/n"]; 5 - [""]; 2 - (first) [""]; )";
  for (int round = 0; round < 2; ++round, ana.timeline().compact()) {
    EXPECT_EQ(log(), kept);
    EXPECT_EQ(at("3d"), R"({"n":3})");
    EXPECT_EQ(at("first"), R"({"n":1})");
    EXPECT_TRUE(refuses_state(ErrorCode::not_found, "4d", "oldest entry is 5"));
    EXPECT_TRUE(refuses_state(ErrorCode::not_found, "4", "oldest entry is 5"));
  }
  EXPECT_EQ(ana.pages.pages.size(), 3U);

  ana.keep("forever");
  EXPECT_EQ(log(), kept);
  ana.keep("1d");
  ana.now += 100 * 24h;
  ana.timeline().remove_checkpoint("first");
  ana.timeline().tidy();
  EXPECT_TRUE(ana.pages.pages.empty());
  ana.remove("/n");
  EXPECT_EQ(at("1h"), R"({"n":6})") << "a document that was idle for long can still be taken back";
}

TEST_F(Timelines, TheLongestPrefixDecides) {
  detail::HistoryPolicies policies;
  policies.set("", "forever", new_year);
  policies.set("tmp/", "off", new_year);
  policies.set("tmp/keep", "1h", new_year + 1h);
  policies = detail::HistoryPolicies::decode(policies.encode());
  EXPECT_EQ(policies.kept_since("main", new_year + 9h), new_year);
  EXPECT_EQ(policies.kept_since("tmp/a", new_year + 9h), std::nullopt);
  EXPECT_EQ(policies.kept_since("tmp/keep/a", new_year + 9h), new_year + 8h);
}

TEST_F(Timelines, AClockThatGoesBackLeavesThemInOrder) {
  ana.keep("30d");
  count_days(2);
  ana.now = Time();
  ana.set("/n", "3");
  ana.now = new_year + 72h;
  ana.timeline().compact();
  const std::vector<HistoryEntry> entries = ana.timeline().log("", SIZE_MAX);
  ASSERT_EQ(entries.size(), 3U);
  EXPECT_EQ(entries[0].time, entries[1].time);
  EXPECT_EQ(at("2027-01-02"), R"({"n":1})");
}

TEST_F(Timelines, ALongOneIsPackedAndHasStatesOnTheWay) {
  ana.keep("forever");
  const std::string block(3000, 'x');
  for (std::size_t i = 1; i <= 5000; ++i, ana.now += 1s) {
    ana.change([&](Transaction& tx) { tx.set("/n", i), tx.set("/pad", i % 2 == 0 ? block : ""); });
    if (i % detail::Timeline::entries_between_tidyings == 0) ana.timeline().tidy();
  }
  ana.timeline().compact();
  EXPECT_LT(ana.pages.pages.size(), 30U);
  EXPECT_EQ(std::ranges::count(ana.pages.list(), detail::HistoryPage::Kind::state, &detail::HistoryPage::kind), 2);
  const History copy = detail::Timeline::decode(ana.timeline().encode(), {});
  for (const std::uint64_t id : {1, 2, 257, 3839, 3840, 3841, 4096, 4097, 5000}) {
    EXPECT_EQ(typed(copy.at(id), "/n"), std::to_string(id));
    EXPECT_EQ(typed(copy.at(new_year + std::chrono::seconds(id - 1)), "/n"), std::to_string(id));
  }
  EXPECT_EQ(copy.log().size(), 5000U);
  EXPECT_EQ(copy.log("", 2000).back().id, 3001U);
}

TEST_F(Timelines, EditsToAPastStateMergeBackAsABranchsWould) {
  ana.keep("forever");
  ana.set("/t", R"({"$text":"one"})");
  ana.splice("/t", 3, 0, " two");
  Document branch = ana.timeline().at("1");
  ana.document.merge(branch.change([](Transaction& tx) { tx.splice("/t", 0, 0, "zero "); }));
  EXPECT_EQ(ana.view("/t"), R"("zero one two")");
}

TEST_F(Timelines, ADiffIsPlainJsonPatchWithKindsBesideIt) {
  ana.keep("forever");
  ana.set("", R"({"c":{"$counter":1},"s":{"$set":[1,3]}})");
  ana.change([](Transaction& tx) { tx.increment("/c", 4), tx.add("/s", 2), tx.set("/v", 1); });
  EXPECT_EQ(ana.timeline().diff("1", std::nullopt, Unit::code_points), parse_json(R"([
    {"op":"replace","path":"/c","value":5,"typed":{"$counter":5}},
    {"op":"add","path":"/s/1","value":2}, {"op":"add","path":"/v","value":1}])"));
}

using Reverts = TwoDevices;

TEST_F(Reverts, KeepWhatOthersDidMeanwhileAndWhatIsBesideThePath) {
  ana.keep("forever");
  ana.set("", R"({"doc":{"t":{"$text":"a b c"},"votes":{"$counter":2},"l":[{"n":1},{"n":2}]},"other":1})");
  const std::string id = ana.document.element_id("/doc/l/0");
  ana.change([](Transaction& tx) {
    tx.splice("/doc/t", 2, 1, "X"), tx.increment("/doc/votes", 5), tx.remove("/doc/l/0"), tx.set("/other", 2);
  });
  sync(ana, bo);
  bo.change(
      [](Transaction& tx) { tx.splice("/doc/t", 5, 0, "!"), tx.increment("/doc/votes"), tx.set("/doc/l/0/n", 9); });
  ana.revert("/doc", "1");
  sync(ana, bo);
  EXPECT_EQ(bo.view(), R"({"doc":{"l":[{"n":1},{"n":9}],"t":"a b c!","votes":3},"other":2})");
  EXPECT_EQ(bo.document.element_id("/doc/l/0"), id);
  EXPECT_TRUE(bo.document.conflicts().empty());
}

TEST_F(Reverts, OfOneElementOrNodeLeaveItsNeighbours) {
  ana.keep("forever");
  ana.set("", R"({"l":[{"n":1},{"n":2},{"n":3}],"tree":{"$tree":[{"n":1,"children":[{"n":2}]},{"n":3}]}})");
  const std::string removed = ana.document.element_id("/l/1");
  ana.change([](Transaction& tx) {
    tx.remove("/l/1"), tx.set("/l/0/n", 7), tx.set("/l/1/n", 8), tx.move("/l/0", 1);
    tx.move("/tree/1", "/tree/0/children/0"), tx.remove("/tree/0/children/1"), tx.insert("/tree/0", {{"n", 4}});
  });
  ana.revert("/l/1", "1");
  EXPECT_EQ(ana.view("/l"), R"([{"n":8},{"n":1}])");
  ana.revert("/l/" + removed, "1");
  EXPECT_EQ(ana.view("/l"), R"([{"n":2},{"n":8},{"n":1}])");
  ana.revert("/tree/1", "1");
  EXPECT_EQ(ana.view("/tree"),
            R"([{"children":[],"n":4},{"children":[{"children":[],"n":2}],"n":1},{"children":[],"n":3}])");
  EXPECT_TRUE(refuses(ErrorCode::not_found, "/nope", [&] { ana.revert("/nope", "1"); }));
  bo.set("/x", "1");
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "earlier",
                      [&] { ana.change([&](Transaction& tx) { tx.revert("", bo.document); }); }));
}

TEST_F(Reverts, CountOnceIfTwoDevicesMakeThem) {
  ana.set("", R"({"t":{"$text":"a b"},"c":{"$counter":2},"l":[1,2]})");
  const Document old = ana.document;
  ana.change([](Transaction& tx) { tx.splice("/t", 0, 2, ""), tx.increment("/c", 5), tx.remove("/l/0"); });
  sync(ana, bo);
  for (Device* const device : {&ana, &bo}) device->change([&](Transaction& tx) { tx.revert("", old); });
  sync(ana, bo);
  EXPECT_EQ(typed(bo.document), typed(old));
}

}  // namespace
}  // namespace past
