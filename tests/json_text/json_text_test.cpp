#include <aunar/codec/base64.hpp>
#include <aunar/document/document.hpp>
#include <aunar/document/json_text.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "document/invariants.hpp"
#include "json_text/random_json.hpp"

namespace aunar::testing {
namespace {

/// What `call` gives, or why it is refused.
std::string outcome(FunctionRef<std::string()> call) {
  try {
    return call();
  } catch (const Error& error) {
    return "refused with " + std::to_string(static_cast<int>(error.code())) + ": " + error.what();
  }
}

std::string bytes_of(const Delta& delta) { return std::string(as_chars(delta.encode())); }

Json with_base64(Json json) {
  if (json.is_binary()) return detail::to_base64(json.get_binary());
  if (!json.is_structured()) return json;
  for (Json& entry : json) entry = with_base64(entry);
  return json;
}

Document document_of(Writer writer) {
  return Document({.now = [] { return 1; }, .new_writer = [writer]() mutable { return writer++; }});
}

void expect_same_template(const std::string& text, Syntax syntax) {
  EXPECT_EQ(outcome([&] { return bytes_of(detail::template_from_text(text, syntax)); }),
            outcome([&] { return bytes_of(Delta::from_template(parse_json(text), syntax)); }));
}

/// Two documents of one writer. One is given texts, and the other their trees.
struct Twins {
  void import(std::string_view path, const std::string& text, Syntax syntax, const ImportOptions& options = {}) {
    const auto from_text = [&](Transaction& tx) { tx.import_json_text(path, text, syntax, options); };
    const auto from_tree = [&](Transaction& tx) { tx.import_json(path, parse_json(text), syntax, options); };
    EXPECT_EQ(outcome([&] { return bytes_of(by_text.change(from_text)); }),
              outcome([&] { return bytes_of(by_tree.change(from_tree)); }))
        << text;
    expect_equal();
  }

  void expect_equal() const {
    EXPECT_EQ(by_text.save(), by_tree.save());
    EXPECT_EQ(by_text.digest(), by_tree.digest());
    EXPECT_EQ(detail::broken_invariant(by_text), "");
  }

  void expect_same_text(std::string_view path, OnConflict policy, Syntax syntax, int indent) const {
    EXPECT_EQ(
        outcome([&] { return by_text.to_json_text(path, policy, syntax, static_cast<std::size_t>(indent)); }),
        outcome([&] { return with_base64(by_tree.to_json(path, policy, syntax)).dump(indent > 0 ? indent : -1); }));
  }

  Document by_text = document_of(10);
  Document by_tree = document_of(10);
};

Subscription record_events(Document& document, const char* path, std::vector<Event>& events) {
  return document.subscribe(path, [&events](const Event& event) { events.push_back(event); });
}

void play_history(unsigned seed) {
  constexpr std::array paths{"", "", "", "", "/a", "/a/0", "/b/c", "/a/0/children", "/c/a"};
  RandomJson random(seed);
  Twins twins;
  Document peer = document_of(seed % 2 == 0 ? 1 : 100);
  std::array<std::vector<Event>, 2> events;
  std::array<Subscription, 2> listening;
  if (const char* const watched = paths[random.below(paths.size())]; seed % 3 != 0) {
    listening = {record_events(twins.by_text, watched, events[0]), record_events(twins.by_tree, watched, events[1])};
  }
  twins.by_text.enable_undo();
  twins.by_tree.enable_undo();

  for (int step = 0; step < 12 && !::testing::Test::HasFailure(); ++step) {
    const char* const path = paths[random.below(paths.size())];
    const Syntax syntax = random.below(2) == 0 ? Syntax::plain : Syntax::typed;
    Json json = random.value(4);
    std::ignore = outcome([&] {
      if (step > 0 && random.below(6) != 0) json = twins.by_tree.to_json(path, OnConflict::mark, syntax);
      return "";
    });
    for (std::size_t left = random.below(3); left > 0; --left) random.change(json);
    std::string text = (random.below(10) == 0 ? "\xEF\xBB\xBF" : "") + random.spell(json);
    if (random.below(6) == 0) random.damage(text);

    expect_same_template(text, syntax);
    if (random.below(4) == 0) {
      std::ignore = outcome([&] {
        return bytes_of(peer.change([&](Transaction& tx) { tx.import_json(path, parse_json(text), syntax); }));
      });
      twins.by_text.merge(peer.state());
      twins.by_tree.merge(peer.state());
      if (random.below(2) == 0) peer.merge(twins.by_tree.state());
    } else {
      twins.import(path, text, syntax, {.numbers_by_value = random.below(4) == 0});
    }
    if (random.below(8) == 0) {
      EXPECT_EQ(twins.by_text.undo(), twins.by_tree.undo());
    }
    for (const OnConflict policy : {OnConflict::mark, OnConflict::pick, OnConflict::fail}) {
      twins.expect_same_text(path, policy, syntax, static_cast<int>(random.below(3)));
    }
  }
  const auto parts = [](const Event& event) { return std::tie(event.edits, event.marks, event.opened, event.closed); };
  EXPECT_TRUE(std::ranges::equal(events[0], events[1], {}, parts, parts));
}

TEST(JsonText, GivesWhatTreesGiveInRandomHistories) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    play_history(seed);
  }
}

void expect_same_as_tree(const std::string& text) {
  for (const Syntax syntax : {Syntax::plain, Syntax::typed}) {
    Twins twins;
    for (const char* const path : {"", "", "/further/down"}) twins.import(path, text, syntax);
    twins.expect_same_text("", OnConflict::fail, syntax, 2);
    expect_same_template(text, syntax);
  }
}

TEST(JsonText, GivesWhatTreesGiveAtTheLimits) {
  for (const std::size_t depth : {max_nesting - 2, max_nesting, max_nesting + 1}) {
    expect_same_as_tree(std::string(depth, '[') + std::string(depth, ']'));
  }
  for (const char* const text : {"", " ", "{}", "-0", "1E+2", "0.1e-999", "1e308", "1e309", "9223372036854775808",
                                 "18446744073709551616", "-9223372036854775809", "\xEF\xBB\xBF",
                                 "\xEF\xBB\xBF\xEF\xBB\xBF[1]", R"({"\u0061":1,"a":2})", R"("\/\b\f\r\t")"}) {
    expect_same_as_tree(text);
  }
}

TEST(JsonText, GivesWhatTreesGiveForPublicFiles) {
  const char* const data = std::getenv("AUNAR_TEST_DATA");  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  const char* const ci = std::getenv("CI");                 // NOLINT(concurrency-mt-unsafe)
  for (const char* const name : {"json-test-suite", "json-patch-tests"}) {
    const auto folder = std::filesystem::path(data != nullptr ? data : AUNAR_DEFAULT_DATA) / name;
    if (!exists(folder) && (ci == nullptr || ci != std::string("true"))) GTEST_SKIP() << folder << " is absent";
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      SCOPED_TRACE(file.path().string());
      std::ostringstream text;
      text << std::ifstream(file.path(), std::ios::binary).rdbuf();
      expect_same_as_tree(text.str());
      // What is valid must not be left to the parser.
      bool repeats_a_key = false;
      const auto parse = [&] {
        return parse_json(text.str(), [&](const std::string&) { repeats_a_key = true; }).dump();
      };
      const bool is_valid = !outcome(parse).starts_with("refused");
      EXPECT_EQ(detail::is_ordinary_json(text.str()), is_valid && !repeats_a_key);
    }
  }
}

TEST(JsonText, ASubscriberDeepInsideWhatIsNewIsTold) {
  Document document;
  std::vector<Event> events;
  const Subscription listening = record_events(document, "/a/b/c", events);
  document.edit([](Transaction& tx) { tx.import_json_text("", R"({"a": {"b": {"c": 1}}})"); });
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].edits.at(0).value, 1);
}

TEST(JsonText, SortsManyKeysThatStartAlike) {
  RandomJson random(1);
  Document document;
  Json expected = Json::object();
  const std::array<std::string, 4> starts{"k", "post:", "user:with a start that is long/", std::string(100, 'x')};
  for (const std::size_t kinds : {1, 4}) {
    document.change([&](Transaction& tx) {
      Handle map = document.handle("");
      for (int i = 0; i < 2000; ++i) {
        std::string key = starts[random.below(kinds)] + std::to_string(random.below(900));
        key.append(random.below(3) * random.below(9), '\0');
        map.set(tx, key, i);
        expected[key] = i;
      }
    });
    EXPECT_EQ(document.to_json_text("", OnConflict::fail), expected.dump());
    EXPECT_EQ(Document::load(document.save()).digest(), document.digest());
  }
}

TEST(JsonText, ALargeTemplateStartsADocumentWholeOrNotAtAll) {
  Json json = Json::object();
  for (int i = 0; i < 40'000; ++i)
    json["a key that is long, " + std::to_string(i)] = {{"the same long key in each", i}};
  const Delta start = detail::template_from_text(json.dump(), Syntax::plain);

  Document document;
  const auto refuse = [](const Delta&) { throw std::runtime_error("the disk is full"); };
  EXPECT_THROW(document.merge(start, refuse), std::runtime_error);
  EXPECT_EQ(document.save(), Document().save());

  Bytes stored;
  EXPECT_TRUE(document.merge(start, [&](const Delta& delta) { stored = delta.encode(); }));
  EXPECT_EQ(stored, Delta::from_template(json).encode());
  EXPECT_EQ(document.save(), stored);
  EXPECT_FALSE(document.merge(start));
  document.change([](Transaction& tx) { tx.set("/more", 1); });
  EXPECT_EQ(detail::broken_invariant(document), "");
}

}  // namespace
}  // namespace aunar::testing
