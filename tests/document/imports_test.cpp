#include <aunar/document/draft.hpp>

#include "document/replicas.hpp"

#include <cmath>

namespace {

using namespace aunar;

class Imports : public Replicas {
 protected:
  static Delta import(Document& document, const char* json, const ImportOptions& options = {}) {
    return document.change([&](Transaction& tx) { tx.import_json("/x", parse_json(json), Syntax::plain, options); });
  }
  std::string merged(const char* typed, const char* ours, const char* theirs, const ImportOptions& options = {}) {
    set(a, "/x", typed);
    sync();
    import(a, ours, options);
    import(b, theirs, options);
    sync();
    return view(a, "/x");
  }
  /// The values of each overlap.
  [[nodiscard]] std::string overlaps() const {
    Json all = Json::array();
    for (const Conflict& conflict : a.conflicts()) {
      if (conflict.kind != ConflictKind::overlap) continue;
      Json& sides = all.emplace_back();
      for (const Value& side : conflict.values) sides.push_back(side.json);
    }
    return all.dump();
  }
  static void keep(Document& document, std::size_t side) {
    document.change([&](Transaction& tx) { tx.keep("/x", side); });
  }
};

TEST_F(Imports, ANamedKeyDecidesWhichRecordIsWhich) {
  const char* const base = R"([{"code":7,"name":"a","n":0},{"code":8,"name":"b","n":0}])";
  const char* const swapped = R"([{"code":7,"name":"b","n":0},{"code":8,"name":"a","n":0}])";
  const char* const counted = R"([{"code":7,"name":"a","n":5},{"code":8,"name":"b","n":0}])";
  EXPECT_EQ(merged(base, swapped, counted, {{"code"}}), R"([{"code":7,"n":5,"name":"b"},{"code":8,"n":0,"name":"a"}])");
  EXPECT_EQ(merged(base, swapped, counted), R"([{"code":7,"n":0,"name":"b"},{"code":8,"n":5,"name":"a"}])");
}

TEST_F(Imports, PointsThatBothSidesRoundStayAsMany) {
  Json exact;
  Json rounded;
  for (int i = 0; i < 3000; ++i) {
    exact.push_back({i / 3.0, i % 7 / 2.0});
    rounded.push_back({std::round(i / 3.0), std::round(i % 7 / 2.0)});
  }
  EXPECT_EQ(merged(exact.dump().c_str(), rounded.dump().c_str(), rounded.dump().c_str()), rounded.dump());
  EXPECT_TRUE(a.conflicts().empty());
}

TEST_F(Imports, OneInsertionMadeTwiceIsSettledOnceWhoeverSettlesIt) {
  EXPECT_EQ(merged(R"(["dist"])", R"(["dist","LICENSE"])", R"(["LICENSE","dist"])"), R"(["LICENSE","dist","LICENSE"])");
  EXPECT_EQ(overlaps(), R"([["LICENSE","LICENSE"]])");
  keep(a, 0);
  keep(b, 1);
  sync();
  EXPECT_EQ(view(a, "/x"), R"(["dist","LICENSE"])");
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, TwoNewRecordsWithOneIdentityOverlapAndNoChoiceLosesBoth) {
  merged(R"([{"id":1}])", R"([{"id":1},{"id":2,"by":"a"}])", R"([{"id":1},{"id":2,"by":"b"}])");
  const std::string both = R"([[{"by":"a","id":2},{"by":"b","id":2}]])";
  EXPECT_EQ(overlaps(), both);
  keep(a, 0);
  keep(b, 1);
  sync();
  EXPECT_EQ(overlaps(), both);
  a.change([](Transaction& tx) { tx.restore("/x"); });
  EXPECT_EQ(a.size("/x"), 3U);
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, InsertingAnEqualElementLaterIsNoOverlap) {
  set(a, "/x", "[0]");
  for (const char* json : {"[0,0]", "[0,0,0]", R"([0,0,0,"a"])", R"([0,0,0,"a","a"])"}) import(a, json);
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, RewritesOfOneWordStayWholeAndAreListed) {
  EXPECT_EQ(merged(R"({"$text":"Pay 100 euros"})", R"("Pay 150 euros")", R"("Pay 200 euros")"),
            R"("Pay 150200 euros")");
  EXPECT_EQ(overlaps(), R"([["150","200"]])");
  EXPECT_TRUE(refuses_edit(ErrorCode::invalid_input, "has 2 values", [](Transaction& tx) { tx.keep("/x", 2); }));
  keep(a, 1);
  EXPECT_EQ(view(a), R"({"x":"Pay 200 euros"})");
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, ARewriteOfARewriteStillOverlapsAndALaterImportSettlesIt) {
  set(a, "/x", R"({"$text":"Pay 100 euros"})");
  sync();
  import(a, R"("Pay 150 euros")");
  import(a, R"("Pay 175 euros")");
  import(b, R"("Pay 200 euros")");
  sync();
  EXPECT_EQ(overlaps(), R"([["175","200"]])");
  import(a, R"("Pay 180 euros")");
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, KeepingAWordThatAPeerDeletedGivesItItsSpaceBack) {
  merged(R"({"$text":"one two three"})", R"("one three")", R"("one 2 three")");
  EXPECT_EQ(overlaps(), R"([["","2"]])");
  keep(a, 1);
  EXPECT_EQ(view(a, "/x"), R"("one 2 three")");
}

TEST_F(Imports, EditsFarApartInWhatOneImportInsertedDoNotOverlap) {
  set(a, "/x", R"({"$text":"Notes:"})");
  import(a, R"("Notes: one two three four")");
  sync();
  import(a, R"("Notes: 1 two three four")");
  import(b, R"("Notes: one two three 4")");
  sync();
  EXPECT_EQ(view(a, "/x"), R"("Notes: 1 two three 4")");
  EXPECT_EQ(overlaps(), "[]");
}

TEST_F(Imports, NoGraphemeOrNumberIsCut) {
  for (const auto& [before, after, written] :
       std::vector<std::array<std::string, 3>>{{"a 👍🏻 b", "a 👍🏿 b", "👍🏿"},
                                               {"a 🇪🇸🇫🇷", "a 🇪🇸🇫🇮", "🇫🇮"},
                                               {"👩‍🚀!", "👩‍🚒!", "👩‍🚒"},
                                               {"pi 3.14.", "pi 3.15.", "3.15"},
                                               {"e\u0301 x", "e\u0300 x", "e\u0300"},
                                               {"東京に行く", "東京へ行く", "へ"},
                                               {"don't go", "don'ts go", "don'ts"}}) {
    a.change([&](Transaction& tx) { tx.set("/x", {{"$text", before}}, Syntax::typed); });
    Json inserted;
    const Subscription heard = a.subscribe("/x", [&](const Event& event) { inserted = event.edits.at(0).value; });
    import(a, Json(after).dump().c_str());
    EXPECT_EQ(inserted, written);
  }
}

TEST_F(Imports, NotesGoWithTheirPieces) {
  set(a, "/x", R"({"n":{"$counter":0},"l":["a","b"],"t":{"$text":"one two three"}})");
  const auto facts_after = [&](int from, int to) {
    for (int i = from; i < to; ++i) {
      const Json base = a.to_json("/x", OnConflict::fail);
      const std::string word = "w" + std::to_string(i);
      const Json next{{"n", i}, {"l", {"a", word}}, {"t", "one " + word + " three"}};
      a.change([&](Transaction& tx) { tx.import_changes("/x", base, next); });
    }
    return a.save().size();
  };
  const std::size_t early = facts_after(1000, 1200);
  EXPECT_LT(facts_after(1200, 3000), early + 100);
}

TEST_F(Imports, RepeatingOneWithABaseChangesNothing) {
  set(a, "/x", R"({"n":{"$counter":7},"l":[1,"z",2],"t":{"$text":"Pay 150 euros now"},"s":{"$set":[1,9]},"v":2})");
  const auto again = [&](Transaction& tx) {
    tx.import_changes("/x", parse_json(R"({"n":5,"l":[1,2],"t":"Pay 100 euros","s":[1],"v":1})"),
                      parse_json(R"({"n":6,"l":["a",1,2,2],"t":"Do Pay 200 euros","s":[1,2],"v":3})"));
  };
  a.change(again);
  EXPECT_EQ(overlaps(), R"([["150","200"]])");
  EXPECT_TRUE(a.change(again).empty()) << view(a);
}

TEST_F(Imports, ARemovalThatMeetsAnEditIsTold) {
  set(a, "/x", R"({"l":[{"id":1,"n":2},{"id":2}],"m":{"k":2},"v":1})");
  std::vector<std::string> kept;
  a.change([&](Transaction& tx) {
    tx.import_changes("/x", parse_json(R"({"l":[{"id":1,"n":1},{"id":2}],"m":{"k":1},"v":1,"gone":1})"),
                      parse_json(R"({"l":[],"gone":2})"), Syntax::plain,
                      {.on_kept = [&](const auto& path) { kept.push_back(path); }});
  });
  EXPECT_EQ(kept, (std::vector<std::string>{"/x/gone", "/x/l/0", "/x/m"}));
}

TEST_F(Imports, AWholeNumberIsItsDoubleOnlyOnRequest) {
  set(a, "/x", R"({"v":1.0,"w":{"$whole":[2.0]},"s":{"$set":[3.0]},"l":[4.0,"a"]})");
  EXPECT_TRUE(import(a, R"({"v":1,"w":[2],"s":[3],"l":[4,"a"]})", {.numbers_by_value = true}).empty());
  import(a, R"({"v":1,"w":[2],"s":[3,5],"l":[4]})", {.numbers_by_value = true});
  EXPECT_EQ(view(a, "/x"), R"({"l":[4.0],"s":[3.0,5],"v":1.0,"w":[2.0]})");
  import(a, R"({"v":1})");
  EXPECT_EQ(view(a, "/x"), R"({"v":1})");
}

TEST_F(Imports, NotesOfAnyBytesAreHarmless) {
  set(a, "/x", R"([{"$text":"ab"},1])");
  for (std::uint64_t tag = 2; tag <= 4; ++tag) {
    a.change([&](Transaction& tx) { detail::set_own_extension(tx, "/x/0", {tag, Bytes(tag * 5, std::byte{0xff})}); });
  }
  import(a, R"(["abc",2,3])");
  EXPECT_EQ(view(Document::load(a.save()), "/x"), R"(["abc",2,3])");
  EXPECT_TRUE(a.conflicts().empty() && a.extensions("/x/0").empty());
}

using EqualContainers = Imports;

TEST_F(EqualContainers, OverlapOnlyIfBothWereAddedTo) {
  using Edit = void (*)(Transaction&);
  for (const auto& [typed, edit] : std::vector<std::pair<const char*, Edit>>{
           {R"({"$counter":15})", [](Transaction& tx) { tx.increment("/x", -1); }},
           {R"(["a"])", [](Transaction& tx) { tx.insert("/x/-", "b"); }},
           {R"({"$text":"a"})", [](Transaction& tx) { tx.splice("/x", tx.size("/x"), 0, "b"); }},
           {R"([{"n":{"$counter":1}}])", [](Transaction& tx) { tx.increment("/x/0/n"); }}}) {
    for (Document* side : {&a, &b}) set(*side, "/x", typed);
    sync();
    EXPECT_TRUE(a.conflicts().empty()) << typed;
    for (Document* side : {&a, &b}) set(*side, "/x", typed), side->change(edit);
    sync();
    EXPECT_NE(overlaps(), "[]") << typed;
    b.change(edit);
    EXPECT_EQ(b.get("/x").size(), 2U) << "an edit must not settle it in silence";
    keep(a, 0);
    EXPECT_TRUE(a.conflicts().empty()) << typed;
    sync();
  }
}

using Updates = Imports;

TEST_F(Updates, KeepRemainsThatTheReadDidNotShow) {
  start(R"({"c":{"t":"x"}})");
  remove(a, "/c");
  set(b, "/c/u", R"("peer")");
  sync();
  const Token token = a.read("").token;
  a.change([&](Transaction& tx) { tx.update(token, {{"c", {{"t", "again"}}}}); });
  EXPECT_EQ(view(a), R"({"c":{"t":"again","u":"peer"}})");
}

TEST_F(Updates, WithOneTokenEachApplyWhatChangedSinceTheLast) {
  start(R"({"n":{"$counter":10},"t":{"$text":"a b"},"l":[1],"v":0})");
  const Token token = a.read("").token;
  const auto save = [&](Transaction& tx, const char* json) { tx.update(token, parse_json(json)); };
  const char* const first = R"({"l":[1,2],"n":15,"t":"a b c","v":1})";
  EXPECT_ANY_THROW(a.change([&](Transaction& tx) { save(tx, first), tx.remove("/nothing"); }));
  a.change([&](Transaction& tx) { save(tx, first), save(tx, first); });
  EXPECT_TRUE(a.change([&](Transaction& tx) { save(tx, first); }).empty());
  EXPECT_EQ(view(a), first);
  a.change([&](Transaction& tx) { save(tx, R"({"l":[2],"n":16,"t":"b c","v":2})"); });
  EXPECT_EQ(view(a), R"({"l":[2],"n":16,"t":"b c","v":2})");
  sync();
  EXPECT_TRUE(
      refuses(ErrorCode::misuse, "read it again", [&] { b.change([&](Transaction& tx) { save(tx, first); }); }));
}

struct Part {
  std::string name;
  int count = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, name, count)

struct Order {
  std::string title;
  std::string state;
  std::vector<Part> parts;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, title, state, parts)

TEST_F(Updates, ADraftKeepsUnknownMembersAndConflictsThatItLeftAlone) {
  start(R"({"new":1,"parts":[{"name":"a","count":1,"new":2},{"name":"b","count":1,"new":3}]})");
  for (const char* path : {"/title", "/state"}) set(a, path, R"("A")"), set(b, path, R"("B")");
  sync();
  EXPECT_TRUE(refuses(ErrorCode::conflict, "/state", [&] { return Draft<Order>(a, "", OnConflict::fail); }));
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "does not fit", [&] { return Draft<Part>(a, "", OnConflict::pick); }));
  Draft<Order> order(a, "", OnConflict::pick);
  order->state = "done";
  order->parts.erase(order->parts.begin());
  order->parts[0].count = 2;
  for (int i = 0; i < 2; ++i) a.change([&](Transaction& tx) { order.save(tx); });
  EXPECT_EQ(view(a),
            R"({"new":1,"parts":[{"count":2,"name":"b","new":3}],"state":"done","title":{"$conflict":["A","B"]}})");
}

TEST_F(Replicas, AnExtensionOfSomethingRemovedDoesNotJoinTheNextThingThere) {
  using Edit = void (*)(Transaction&);
  for (const Edit create :
       std::vector<Edit>{[](Transaction& tx) { tx.increment("/x"); }, [](Transaction& tx) { tx.set("/x/k", 1); },
                         [](Transaction& tx) { tx.import_changes("", Json::object(), {{"x", 1}}); }}) {
    start(R"({"x":1})");
    remove(a, "/x");
    b.change([](Transaction& tx) { tx.set_extension("/x", {2000, {}}); });
    sync();
    EXPECT_TRUE(a.extensions("/x").empty());
    a.change(create);
    EXPECT_TRUE(a.extensions("/x").empty());
    sync();
  }
}

}  // namespace
