#include <gmock/gmock.h>

#include <aunar/error.hpp>
#include <aunar/files/merge_file.hpp>

namespace aunar {
namespace {

struct Case {
  std::string base, ours, theirs, merged;
};

void expect_merges(std::initializer_list<Case> cases, const MergeFileOptions& options = {}) {
  for (const auto& [base, ours, theirs, merged] : cases) {
    EXPECT_EQ(merge_file(base, ours, theirs, options).text, merged) << base << "\n" << ours << "\n" << theirs;
  }
}

void expect_conflicts(std::initializer_list<std::array<std::string, 3>> cases) {
  for (const auto& [base, ours, theirs] : cases) {
    EXPECT_GT(merge_file(base, ours, theirs).conflicts, 0U) << merge_file(base, ours, theirs).text;
    EXPECT_GT(merge_file(base, theirs, ours).conflicts, 0U) << merge_file(base, theirs, ours).text;
  }
}

TEST(MergeFile, MatchesArraysAsAnImportDoes) {
  expect_merges({
      {"[0,0,0]", "[255,0,255]", "[0,255,0]", "[255,255,255]"},
      {R"([{"name":"n1"},{"name":"n2"}])", R"([{"name":"n2"},{"name":"n1"}])",
       R"([{"name":"n1","admin":true},{"name":"n2"}])", R"([{"name":"n2"},{"name":"n1","admin":true}])"},
      {R"(["a"])", R"(["a", "b", "c"])", R"(["b", "a", "d"])", R"(["a", "b", "c", "d"])"},
      {"[1, 2]", "[1, 2, 3]", "[0, 1, 2, 3]", "[0, 1, 2, 3]"},
      {R"(["a","b","c"])", R"(["a","x","y","c"])", R"(["a","b","c","d"])", R"(["a","x","y","c","d"])"},
  });
  expect_merges({{R"([{"n":1,"sku":7},{"n":2,"sku":8}])", R"([{"n":1,"sku":8},{"n":2,"sku":7}])",
                  R"([{"n":1,"sku":7,"x":0},{"n":2,"sku":8}])", R"([{"n":1,"sku":8},{"n":2,"sku":7,"x":0}])"}},
                {.keys = {"sku"}});
}

TEST(MergeFile, FollowsANumberThatMovedInAListThatChangedItsLength) {
  expect_merges({
      {"[1,2,3]", "[3]", "[2,1]", "[]"},
      {"[1,2,3]", "[2,3]", "[2,1]", "[2]"},
      {"[[1,1],[2,2],[3,3]]", "[[2,2],[3,3]]", "[[2,2],[1,1]]", "[[2,2]]"},
  });
}

TEST(MergeFile, KeepsEachOfTwoInsertionsWhole) {
  expect_merges({
      {R"(["a"])", R"(["-e","A=1","a"])", R"(["a","-e","B=2"])", R"(["-e","A=1","a","-e","B=2"])"},
      {R"(["a"])", R"(["a","-e","A=1"])", R"(["a","-e","A=1","-v"])", R"(["a","-e","A=1","-v"])"},
      {"[[0,0],[5,5]]", "[[1,1],[0,0],[5,5]]", "[[0,0],[5,5],[1,1]]", "[[1,1],[0,0],[5,5],[1,1]]"},
      {"{\n\"a\":0\n}", "{\n\"a\":0,\n// new\n\"c\":1\n}", "{\n\"a\":0,\n// new\n\"b\":1\n}",
       "{\n\"a\":0,\n// new\n\"c\":1,\n// new\n\"b\":1\n}"},
  });
  expect_conflicts({{R"(["run","img"])", R"(["run","-e","A=1","img"])", R"(["run","-e","B=2","img"])"}});
}

TEST(MergeFile, TakesNoArrayForATupleIfASideChangedItsLength) {
  expect_merges({
      {"[16,18,20]", "[18,20,22]", "[16,18,20,22]", "[18,20,22]"},
      {"[80,443,8080]", "[443,8080,9000]", "[80,8080]", "[8080,9000]"},
  });
  expect_conflicts({{"[80,443]", "[80,443,8080]", "[80,8080]"}});
}

TEST(MergeFile, KeepsACommentAboveWhatItSpeaksOf) {
  expect_merges({{"{\n\"a\":0,\n\"c\":0\n}", "{\n\"a\":0,\n// of c\n\"c\":0\n}", "{\n\"a\":0,\n\"b\":0,\n\"c\":0\n}",
                  "{\n\"a\":0,\n\"b\":0,\n// of c\n\"c\":0\n}"}});
}

TEST(MergeFile, PrefersAConflictToAGuess) {
  expect_conflicts({
      {R"([{"id":1}])", R"([{"id":1},{"id":2,"a":1}])", R"([{"id":2,"b":1},{"id":1}])"},
      {R"([{"id":1,"a":1}])", R"([{"id":2,"a":1}])", R"([{"id":3,"a":1}])"},
      {R"([{"id":1,"a":1},{"id":2}])", R"([{"id":2}])", R"([{"id":1,"a":2},{"id":2}])"},
      {R"(["a","b"])", R"(["x","b"])", R"(["a","b","x"])"},
      {R"(["a","b","c"])", R"(["b","a","c"])", R"(["a","c","b"])"},
      {R"({"a":1,"b":2,"c":3})", R"({"b":2,"a":1,"c":3})", R"({"a":1,"c":3,"b":2})"},
      {R"({"a":{"b":1}})", R"({"a":[1]})", R"({"a":{"b":2}})"},
      {R"({"a":[1],"b":0})", R"({"b":0})", R"({"a":[1 /* why */],"b":0})"},
      {R"({"a":1,"b":0})", R"({"b":0})", R"({"a":2,"a":1,"b":0})"},
      {R"([{"at":[1,2],"properties":{"name":"a"}}])", R"([{"at":[7,8],"properties":{"name":"b"}}])",
       R"([{"at":[1,2],"properties":{"name":"a","open":true}}])"},
      {R"([{"x":"a","y":"b","z":9.5}])", R"([{"x":"c","y":"b","z":9.5},[1]])", "[]"},
      {"", "[1]", "[2]"},
      {"1", "2", "3"},
  });
}

TEST(MergeFile, TakesNumbersAndEscapesByValue) {
  expect_merges({
      {R"({"a":1.0,"b":0})", R"({"a":1,"b":0})", R"({"a":2,"b":0})", R"({"a":2,"b":0})"},
      {R"({"a":1.0,"b":0})", R"({"a":1,"b":0})", R"({"b":0})", R"({"b":0})"},
      {R"({"a":0})", R"({"a":1e2})", R"({"a":100})", R"({"a":1e2})"},
      {R"({"é":"é"})", R"({"\u00e9":"\u00e9"})", R"({"é":"e"})", R"({"\u00e9":"e"})"},
  });
}

TEST(MergeFile, KeepsTheOrderOfKeysAndSortsWhereBothSidesDo) {
  expect_merges({
      {R"({"import":1,"default":2})", R"({"default":2,"import":1})", R"({"import":3,"default":2})",
       R"({"default":2,"import":3})"},
      {R"({"a":1,"z":1})", R"({"a":1,"m":1,"z":1})", R"({"a":1,"c":1,"q":1,"z":1})",
       R"({"a":1,"c":1,"m":1,"q":1,"z":1})"},
      {"", R"({"b": 1, "a": {"x": 1}})", R"({"a": {"y": 2}, "c": 3})", R"({"b": 1, "a": {"x": 1, "y": 2}, "c": 3})"},
      {R"({"a":1,"a":2,"b":0})", R"({"a":1,"a":3,"b":0})", R"({"a":1,"a":2,"b":4})", R"({"a":1,"a":3,"b":4})"},
  });
}

TEST(MergeFile, KeepsBothSidesComments) {
  expect_merges({
      {"{\n  \"a\": 1\n}", "{\n  \"a\": 1 // ours\n}", "{\n  \"a\": 1,\n  \"b\": 2\n}",
       "{\n  \"a\": 1, // ours\n  \"b\": 2\n}"},
      {"{}", "// ours\n{}", "/* theirs */\n{}\n// end", "// ours\n/* theirs */\n{}\n// end"},
      {"{\n  \"a\": 1,\n  \"b\": 2\n}", "{\n  \"a\": 1, // of a\n  \"b\": 2\n}", "{\n  \"b\": 2,\n  \"a\": 1\n}",
       "{\n  \"b\": 2,\n  \"a\": 1 // of a\n}"},
      {"{\n  \"a\": 1,\n  \"b\": 2\n}", "{\n  \"a\": 1,\n  \"b\": 2 // of b\n}", "{\n  \"a\": 1\n}",
       "{\n  \"a\": 1\n  // of b\n}"},
      {"[1]", "[1 // one\n]", "[1, 2]", "[1, // one\n2\n]"},
      {R"({"a": 1})", R"({"a": /* why */ 1})", R"({"a": 2})", R"({"a": /* why */ 2})"},
  });
}

TEST(MergeFile, MarksOnlyWhatDiffers) {
  expect_merges({
      {"{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 3,\n  \"b\": 2\n}\n", "{\n  \"a\": 4,\n  \"b\": 5\n}\n",
       "{\n<<<<<<< ours\n  \"a\": 3,\n=======\n  \"a\": 4,\n>>>>>>> theirs\n  \"b\": 5\n}\n"},
      {"{\r\n\t\"a\": 1,\r\n\t\"b\": 2\r\n}", "{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"b\": 5\r\n}",
       "{\r\n<<<<<<< ours\r\n\t\"a\": 1\r\n=======\r\n\t\"a\": 1,\r\n\t\"b\": 5\r\n>>>>>>> theirs\r\n}"},
  });
  const std::string start = R"({"long":")" + std::string(500, 'x') + R"(","a":)";
  const std::string end = R"(,"longer":")" + std::string(500, 'y') + R"("})";
  EXPECT_EQ(merge_file(start + "1" + end, start + "2" + end, start + "3" + end).text,
            start + "\n<<<<<<< ours\n2\n=======\n3\n>>>>>>> theirs\n" + end);
}

TEST(MergeFile, FollowsARecordThroughALongArray) {
  const auto list = [](int first, int edited) {
    std::string text = "[";
    for (int i = 0; i < 5000; ++i) {
      const int id = (i + first) % 5000;
      text += (i > 0 ? ",\n" : "") + (R"({"name":"n)" + std::to_string(id)) + (id == edited ? R"(","x":1})" : R"("})");
    }
    return text + "]";
  };
  EXPECT_TRUE(merge_file(list(0, -1), list(2000, -1), list(0, 1000)).text == list(2000, 1000));
}

TEST(MergeFile, NamesTheTextAndThePlaceOfAFault) {
  const auto refusal = [](const std::string& theirs) -> std::string {
    try {
      return merge_file("{}", "{}", theirs).text;
    } catch (const Error& error) {
      return error.what();
    }
  };
  using ::testing::StartsWith;
  EXPECT_THAT(refusal("{\n// ok\n\"a\": }"), StartsWith("theirs: line 3, column 6: "));
  EXPECT_THAT(refusal("{\n<<<<<<< HEAD\n}"), StartsWith("theirs: line 2, column 1: this conflict marker"));
  EXPECT_THAT(refusal("[1] /* open"), StartsWith("theirs: line 1, column 5: this comment is never closed"));
  EXPECT_THAT(refusal("[,]"), StartsWith("theirs: line 1, column 2: "));
  EXPECT_THAT(refusal(""), StartsWith("theirs: line 1, column 1: it is empty"));
  EXPECT_THAT(refusal(std::string(100'000, '[')), StartsWith("theirs: line 1, column 257: nesting"));
  EXPECT_THAT(refusal(std::string("{}\0", 3)), StartsWith("theirs: line 1, column 3: a NUL byte"));
}

}  // namespace
}  // namespace aunar
