#include <aunar/document/query.hpp>
#include <aunar/sim/random.hpp>

#include "replicas.hpp"

namespace {

using namespace aunar;  // NOLINT(google-build-using-namespace)
using detail::Filter;

class Filters : public Replicas {
 protected:
  [[nodiscard]] bool matches(const char* filter) const { return Filter(parse_json(filter)).matches(a); }
  void expect(bool wanted, std::initializer_list<const char*> filters) const {
    for (const char* filter : filters) EXPECT_EQ(matches(filter), wanted) << filter;
  }
};

TEST_F(Filters, CompareEveryKindByItsValue) {
  start(
      R"({"n":2,"big":9007199254740993,"s":"b","t":{"$text":"hi"},"c":{"$counter":3},"z":null,"tags":{"$set":["x","y"]},
            "l":[1,10],"parts":[{"id":1},{"id":2}],"w":{"$whole":{"k":[4]}},"m":{"p":1.0}})");
  expect(true, {"{}", R"({"/n":2.0,"/s":{"$gt":"a","$lte":"b"}})", R"({"/big":{"$gt":9007199254740992}})",
                R"({"/t":"hi","/c":{"$gte":3}})", R"({"/z":null})", R"({"/tags":"y"})", R"({"/tags":["x","y"]})",
                R"({"/l/1":10})", R"({"/parts/id":2})", R"({"/w/k":4})", R"({"/m":{"p":1}})",
                R"({"/no":{"$ne":1,"$exists":false}})", R"({"/n":{"$in":[1,2]}})", R"({"/parts":{"id":1}})",
                R"({"$or":[{"/n":1},{"$and":[{"/l":1},{"/l":10}]}]})"});
  expect(false, {R"({"/n":"2"})", R"({"/n":{"$lt":"a"}})", R"({"/n":{"$lt":2}})", R"({"/big":9007199254740992})",
                 R"({"/no":null})", R"({"/tags":{"$ne":"x"}})", R"({"/l":{"$gt":1,"$lt":10}})", R"({"/n":{"$in":[]}})",
                 R"({"/z":{"$exists":false}})", R"({"/s":{"$gt":"b"}})", R"({"/n":{"$eq":2,"$in":[3]}})"});
  EXPECT_FALSE(Filter(Json::object()).matches(Document()));
}

TEST_F(Filters, MatchAConflictByAnySide) {
  set(a, "", R"({"n":0,"m":{"k":1},"l":["x","y"]})");
  set(b, "", R"({"n":5,"m":7,"l":["x"]})");
  sync();
  expect(true, {R"({"/n":0})", R"({"/n":5})", R"({"/n":{"$ne":5}})", R"({"/m/k":1})", R"({"/m/k":{"$exists":false}})",
                R"({"/l":{"$ne":"y"}})"});
  expect(false, {R"({"/n":{"$gt":0,"$lt":5}})", R"({"/n":{"$gt":1,"$ne":5}})", R"({"/l":{"$ne":"x"}})",
                 R"({"/n":{"$exists":false}})"});
}

TEST_F(Filters, NameTheOperatorAndThePlaceThatAreWrong) {
  for (const auto& [filter, words] : std::map<const char*, const char*>{
           {"[]", "must be an object"},
           {R"({"due":1})", "must start with a slash"},
           {R"({"$or":[{},{"/due":{"$les":1}}]})", "at $or[1] > /due: $les is no operator"},
           {R"({"/a":{"$in":1}})", "at /a: $in takes an array"},
           {R"({"/a":{"$lt":null}})", "$lt takes a number or a string"},
           {R"({"/a":{"$gt":1,"b":2}})", "b is no operator"},
           {R"({"$and":[]})", "$and takes an array"},
           {R"({"$not":{}})", "$not cannot stand here"}}) {
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, words, [&, text = filter] { std::ignore = matches(text); }))
        << filter;
  }
}

TEST_F(Filters, SortAsValuesDoWithWhatIsMissingLast) {
  const Json values = parse_json(R"([null,false,true,-1e300,-9223372036854775808,-9223372036854775807,-0.5,0,[7,0.25],1,
    9007199254740992,9007199254740993,18446744073709551614,18446744073709551615,1e20,"","a","a\u0000","ab","é"])");
  Bytes before;
  for (const Json& value : values) {
    a.change([&](Transaction& tx) { tx.set("/v", value); });
    EXPECT_LT(std::exchange(before, detail::sort_key(a, "/v", false)), detail::sort_key(a, "/v", false)) << value;
    for (const bool descending : {false, true})
      EXPECT_LT(detail::sort_key(a, "/v", descending), detail::sort_key(a, "/no", descending));
  }
}

TEST_F(Filters, FindEveryMatchInTheRangesOfTheirPlan) {
  sim::Random random(1);
  const std::string lengthy(126, 'x');
  const Json scalars = {nullptr,       0, 1, 1.5, "", "a", lengthy.substr(1), lengthy, lengthy + "a", lengthy + "b",
                        lengthy + "aa"};
  const auto scalar = [&] { return scalars[random.below(scalars.size())]; };
  const auto value = [&] { return random.chance(0.7) ? scalar() : Json::array({scalar(), scalar()}); };
  const auto condition = [&]() -> Json {
    if (random.chance(0.3)) return value();
    if (random.chance(0.2)) return {{"$in", Json::array({value(), value()})}};
    if (random.chance(0.1)) return {{"$exists", random.chance(0.5)}};
    return {{std::array{"$lt", "$lte", "$gt", "$gte", "$ne"}.at(random.below(5)),
             scalars[1 + random.below(scalars.size() - 1)]}};
  };
  const std::vector<std::string> paths{"/a", "/b"};
  int matched = 0;
  int ruled_out = 0;
  for (int round = 0; round < 6000; ++round) {
    Document document;
    Json wide = Json::array();
    for (int i = 0; round % 200 == 0 && i < 1100; ++i) wide.push_back(i);
    document.change([&](Transaction& tx) {
      tx.set("/a", wide.empty() ? value() : wide), tx.set(random.chance(0.8) ? "/b" : "/c", value());
    });
    Json json{{"/a", condition()}};
    if (random.chance(0.5)) json["/b"] = condition();
    if (random.chance(0.2)) json = {{"$or", {json, {{"/a", condition()}}}}};
    const Filter filter(json);
    const auto plan = filter.plan(paths);
    if (!plan) continue;
    const bool is_found = std::ranges::any_of(detail::index_keys(document, paths), [&](const Bytes& key) {
      return std::ranges::any_of(plan->ranges,
                                 [&](const detail::KeyRange& range) { return range.low <= key && key < range.high; });
    });
    ASSERT_TRUE(is_found || !filter.matches(document)) << json << view(document);
    matched += filter.matches(document) ? 1 : 0;
    ruled_out += is_found ? 0 : 1;
  }
  EXPECT_GT(matched, 500);
  EXPECT_GT(ruled_out, 2000);
}

TEST(NamePatterns, TakeStringsAndIntegers) {
  const Json record = parse_json(R"({"id":7,"site":["a/b"],"x":1.5})");
  EXPECT_EQ(detail::NamePattern("{{{/site/0}}}-{/id}").name_of(record), "{a/b}-7");
  for (const auto& [pattern, words] : std::map<const char*, const char*>{{"a", "no field"},
                                                                         {"a{/id", "unmatched"},
                                                                         {"a}", "unmatched"},
                                                                         {"{id}", "slash"},
                                                                         {"{/no}", "has no /no"},
                                                                         {"{/x}", "an integer at /x"}}) {
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, words, [&, text = pattern] {
      std::ignore = detail::NamePattern(text).name_of(record);
    })) << pattern;
  }
}

}  // namespace
