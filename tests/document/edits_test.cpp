#include <cmath>

#include "document/replicas.hpp"

namespace {

using namespace aunar;
using Edits = Replicas;

TEST_F(Edits, BadOnesNameTheCauseAndChangeNothing) {
  start(R"({"name":"Ana","l":[1],"t":{"$text":"a😀"},"n":{"$counter":9223372036854775807}})");
  using enum ErrorCode;
  EXPECT_TRUE(refuses_edit(invalid_input, "start with a slash", [](Transaction& tx) { tx.set("x", 1); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "~ at byte 2", [](Transaction& tx) { tx.set("/a~2", 1); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "UTF-8, at byte 4", [](Transaction& tx) { tx.set("/a/b\xff", 1); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "UTF-8, at byte 1", [](Transaction& tx) { tx.set("/\xfe", 1); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "NaN", [](Transaction& tx) { tx.set("/x/y", {1, NAN}); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "UTF-8, at byte 1", [](Transaction& tx) { tx.set("/x", "a\xed\xa0\x80"); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "UTF-8", [](Transaction& tx) { tx.splice("/t", 0, 0, "\xc0\x80"); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "'$$x'", [](Transaction& tx) { tx.set("/x", {{"$x", 1}}, Syntax::typed); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "past the end", [](Transaction& tx) { tx.splice("/t", 1, SIZE_MAX, ""); }));
  EXPECT_TRUE(
      refuses_edit(invalid_input, "inside a code", [](Transaction& tx) { tx.splice("/t", 2, 0, "x", Unit::utf16); }));
  EXPECT_TRUE(
      refuses_edit(invalid_input, "inside a code", [](Transaction& tx) { tx.splice("/t", 1, 3, "", Unit::utf8); }));
  EXPECT_TRUE(refuses_edit(invalid_input, "has 1 elements", [](Transaction& tx) { tx.move("/l/0", 1); }));
  EXPECT_TRUE(refuses_edit(wrong_kind, "/name holds a string, not a text",
                           [](Transaction& tx) { tx.splice("/name", 0, 0, ""); }));
  EXPECT_TRUE(refuses_edit(wrong_kind, "/l holds a list, not a map", [](Transaction& tx) { tx.set("/l/01", 1); }));
  EXPECT_TRUE(refuses_edit(limit, "overflow", [](Transaction& tx) { tx.increment("/n"); }));
  EXPECT_TRUE(refuses_edit(not_found, "/gone", [](Transaction& tx) { tx.remove("/gone"); }));
  EXPECT_TRUE(refuses_edit(misuse, "inside its own", [&](Transaction&) { std::ignore = a.save(); }));
}

TEST_F(Edits, NestToTheLimitAndNoFurther) {
  std::string path;
  for (std::size_t i = 0; i < max_nesting; ++i) path += "/k";
  set(a, path, "1");
  EXPECT_EQ(view(Document::load(a.save()), path), "1");
  EXPECT_TRUE(refuses_edit(ErrorCode::limit, "256", [&](Transaction& tx) { tx.set(path, Json::array()); }));
  EXPECT_TRUE(refuses_edit(ErrorCode::limit, "256", [&](Transaction& tx) { tx.set_latest(path, Json::array()); }));
}

TEST_F(Edits, ATransactionCanCatchARefusedEditAndGoOn) {
  b.merge(a.change([](Transaction& tx) {
    tx.set("/a", 1);
    EXPECT_THROW(tx.set("/a", {2, NAN}), Error);
    tx.set("/b", 3);
  }));
  EXPECT_EQ(view(b), R"({"a":1,"b":3})");
  EXPECT_EQ(a.save(), b.save());
}

TEST_F(Edits, ALargeFirstWriteGivesADeltaLikeAnyOther) {
  Delta delta = a.change([](Transaction& tx) { tx.set("", Json::array_t(70000)); });
  EXPECT_EQ(delta.encode(), a.state().encode());
  EXPECT_EQ(delta.version(), a.version());
  delta.join(a.change([](Transaction& tx) { tx.remove("/5"); }));
  EXPECT_EQ(delta.encode(), a.save());
}

TEST_F(Edits, TextIsAddressedInAnyUnit) {
  start(R"({"t":{"$text":"a😀ñb"}})");
  EXPECT_EQ(a.size("/t"), 4U);
  EXPECT_EQ(a.size("/t", Unit::utf16), 5U);
  EXPECT_EQ(a.size("/t", Unit::utf8), 8U);
  a.change([](Transaction& tx) {
    tx.splice("/t", 3, 1, "x", Unit::utf16);
    tx.splice("/t", 1, 4, "", Unit::utf8);
  });
  EXPECT_EQ(view(a, "/t"), R"("axb")");
}

TEST_F(Edits, AnElementIsAddressedByItsIdWhereverItMoves) {
  start(R"({"l":["x",{},"z"]})");
  const std::string path = "/l/" + a.element_id("/l/1");
  b.change([](Transaction& tx) { tx.move("/l/1", 0); });
  sync();
  set(a, path + "/k", "1");
  a.change([&](Transaction& tx) { tx.insert(path, "w"); });
  EXPECT_EQ(view(a, "/l"), R"(["w",{"k":1},"x","z"])");
}

TEST_F(Edits, ASlowClockStillReplacesALatestValue) {
  a.change([](Transaction& tx) { tx.set_latest("/v", "first"); });
  sync();
  b.change([](Transaction& tx) { tx.set_latest("/v", "second"); });
  Document late({.now = [] { return 50; }});
  b.merge(late.change([](Transaction& tx) { tx.set_latest("/v", "older"); }));
  EXPECT_EQ(view(b, "/v"), R"("second")");
}

TEST_F(Edits, AnExtensionTravelsUnseenAndGoesWithItsPath) {
  start(R"({"k":1})");
  const Extension mark{1031, Bytes(3, std::byte{9})};
  a.change([&](Transaction& tx) { tx.set_extension("/k", mark); });
  sync();
  EXPECT_EQ(view(b), R"({"k":1})");
  EXPECT_EQ(b.extensions("/k"), std::vector{mark});
  EXPECT_TRUE(b.conflicts().empty());
  remove(b, "/k");
  sync();
  EXPECT_TRUE(a.extensions("/k").empty());
}

TEST_F(Edits, OneDotForTwoFactsIsReportedAndNothingIsMerged) {
  detail::write_as(b, a.writer());
  set(a, "/k", "1");
  set(b, "/k", "2");
  EXPECT_TRUE(refuses(ErrorCode::diverged, "one dot", [&] { a.merge(b.state()); }));
  EXPECT_EQ(view(a), R"({"k":1})");
}

TEST_F(Edits, AReplicaThatIsSentItsOwnDotsTakesANewWriter) {
  detail::write_as(b, a.writer());
  set(b, "/k", "1");
  a.merge(b.state());
  EXPECT_NE(a.writer(), b.writer());
}

TEST_F(Edits, ReplicasThatKeepDifferentSidesLoseNeither) {
  set(a, "/v", "[1]");
  set(b, "/v", R"({"k":2})");
  sync();
  a.change([](Transaction& tx) { tx.keep("/v", 0); });
  b.change([](Transaction& tx) { tx.keep("/v", 1); });
  sync();
  EXPECT_EQ(view(a, "/v"), R"({"$conflict":[[1],{"k":2}]})");
}

TEST_F(Edits, SetWithATokenLeavesWhatArrivedSince) {
  start(R"({"v":1})");
  const Reading reading = a.read("/v");
  set(b, "/v", "2");
  sync();
  a.change([&](Transaction& tx) { tx.set(reading.token, 3); });
  EXPECT_EQ(view(a, "/v"), R"({"$conflict":[2,3]})");
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "another document",
                      [&] { Document().change([&](Transaction& tx) { tx.set(reading.token, 3); }); }));
}

TEST_F(Edits, UpdateKeepsOwnAndPeersEditsSinceTheRead) {
  start(R"({"n":{"$counter":1},"a":1,"b":1})");
  const Reading reading = a.read("");
  a.change([](Transaction& tx) { tx.increment("/n", 10); });
  set(b, "/b", "2");
  sync();
  a.change([&](Transaction& tx) { tx.update(reading.token, {{"n", 3}, {"a", 5}, {"b", 1}}); });
  EXPECT_EQ(view(a), R"({"a":5,"b":2,"n":13})");
}

TEST_F(Edits, ImportKeepsAPeersEditWithItsRecord) {
  start(R"([{"id":1,"ok":false},{"id":2,"ok":false},{"id":3,"ok":false}])");
  set(b, "/1/note", R"("two")");
  set(b, "/0/note", R"("one")");
  a.change([](Transaction& tx) {
    tx.import_json("", parse_json(R"([{"id":9,"ok":false},{"id":3,"ok":false},{"id":2,"ok":true}])"));
  });
  sync();
  EXPECT_EQ(view(a), R"([{"id":9,"ok":false},{"id":3,"ok":false},{"id":2,"note":"two","ok":true}])");
  ASSERT_EQ(a.conflicts().size(), 1U);
  EXPECT_EQ(a.conflicts()[0].values[0].json.dump(), R"({"note":"one"})");
}

TEST_F(Edits, ImportWithABaseLeavesWhatOthersChanged) {
  start(R"({"t":{"$text":"the dog sat"},"n":{"$counter":7},"l":[0,1,2],"v":2,"kept":{"k":2},"gone":1})");
  const Json base = parse_json(R"({"t":"the cat sat","n":5,"l":[1,2],"v":1,"kept":{"k":1},"gone":1})");
  a.change([&](Transaction& tx) {
    tx.import_changes("", base, parse_json(R"({"t":"a cat sat!","n":6,"l":[1,2,3],"v":3})"));
  });
  EXPECT_EQ(view(a), R"({"kept":{"k":2},"l":[0,1,2,3],"n":8,"t":"a dog sat!","v":{"$conflict":[2,3]}})");
}

TEST_F(Edits, ImportWithABaseTellsOthersChangesFromItsOwn) {
  const auto merged = [&](const char* base, const char* held, const char* mine) {
    set(a, "", held);
    a.change([&](Transaction& tx) { tx.import_changes("", parse_json(base), parse_json(mine)); });
    return view(a);
  };
  EXPECT_EQ(merged("5", R"({"$counter":6})", "6"), "7");
  EXPECT_EQ(merged("1", R"({"$latest":2})", "3"), "3");
  EXPECT_EQ(merged(R"("call Ann")", R"({"$text":"cancel lunch, call Ann"})", R"("")"), R"("cancel lunch, ")");
  EXPECT_EQ(merged(R"("a cat sat")", R"({"$text":"a tiger sat"})", R"("a dog sat")"), R"("a tigerdog sat")");
  EXPECT_EQ(a.conflicts().size(), 1U);
  EXPECT_EQ(merged(R"("a cat")", R"({"$text":"a Cat"})", R"("a cats")"), R"("a Catcats")");
  EXPECT_EQ(a.conflicts().size(), 1U);
  EXPECT_EQ(merged(R"([{"id":1,"s":0}])", R"([{"id":3,"s":0}])", R"([{"id":1,"paid":1,"s":0}])"),
            R"([{"id":1,"paid":1,"s":0},{"id":3,"s":0}])");
  EXPECT_EQ(merged(R"([{"ok":0,"t":"a"},{"ok":0,"t":"b"}])", R"([{"ok":0,"t":"A"},{"ok":0,"t":"b"}])",
                   R"([{"ok":1,"t":"a"},{"ok":0,"t":"b"}])"),
            R"([{"ok":1,"t":"A"},{"ok":0,"t":"b"}])");
  EXPECT_TRUE(
      refuses(ErrorCode::limit, "overflow", [&] { merged("0", R"({"$counter":9223372036854775800})", "100"); }));
}

TEST_F(Edits, RemainsOutliveAnEditThatCouldNotSeeThem) {
  start(R"({"p":{"r":{}},"l":[{"r":{}}]})");
  patch(a, R"([{"op":"remove","path":"/p/r"},{"op":"remove","path":"/l/0/r"}])");
  patch(b, R"([{"op":"add","path":"/p/r/y","value":1},{"op":"add","path":"/l/0/r/y","value":1}])");
  sync();
  patch(a, R"([{"op":"move","from":"/p","path":"/q"}])");
  a.change([](Transaction& tx) { tx.import_changes("/l", parse_json("[{}]"), Json::array()); });
  EXPECT_EQ(view(a), R"({"l":[],"q":{}})");
  EXPECT_EQ(a.conflicts().size(), 2U);
}

TEST_F(Edits, ImportOfAShuffledListMovesItsRecords) {
  Json records = Json::array();
  for (int i = 0; i < 3000; ++i) records.push_back({{"id", i}});
  a.change([&](Transaction& tx) { tx.set("", records); });
  const std::string id = a.element_id("/7");
  for (int i = 0; i < 3000; ++i) records[i]["id"] = i * 7 % 3001 % 3000;
  a.change([&](Transaction& tx) { tx.import_json("", records); });
  EXPECT_EQ(view(a), records.dump());
  EXPECT_EQ(a.element_id("/1"), id);
}

TEST_F(Edits, ManyListsAtOneKeyShowOnceEachWithAllTheirWriters) {
  for (Writer writer = 100; writer < 130; ++writer) {
    Document other({.new_writer = [&] { return writer; }});
    a.merge(other.change([&](Transaction& tx) { tx.set("/k", Json::array({{{"n", writer % 10}}})); }));
  }
  const std::vector<Value> sides = a.get("/k");
  ASSERT_EQ(sides.size(), 10U);
  for (const Value& side : sides) {
    const Writer n = side.json.at(0).at("n");
    EXPECT_EQ(side.writers, (std::vector<Writer>{100 + n, 110 + n, 120 + n}));
  }
}

}  // namespace
