// A keystroke is decoded and joined by short ways of its own. They must agree with the long ones.

#include <gtest/gtest.h>

#include <aunar/codec/envelope.hpp>
#include <aunar/document/document.hpp>

#include <optional>

namespace {

using namespace aunar;

/// Typing and deleting by two writers, in a text that is shared and in one that has an owner.
std::vector<Delta> keystrokes() {
  std::array<Document, 2> writers;
  std::vector<Delta> all{writers[0].change([](Transaction& tx) {
    tx.set("/a/owned", parse_json(R"({"$text":"ab"})"), Syntax::typed);
    tx.splice("/t", 0, 0, "ab");
  })};
  for (std::size_t turn = 0; turn < 6; ++turn) {
    Document& writer = writers[turn / 2 % 2];
    for (const Delta& earlier : all) writer.merge(earlier);
    for (const char* path : {"/t", "/a/owned"}) {
      all.push_back(writer.change([&](Transaction& tx) { tx.splice(path, turn % 3, 0, "x"); }));
      all.push_back(writer.change([&](Transaction& tx) { tx.splice(path, (turn % 3) + 1, 0, "é😀"); }));
      all.push_back(writer.change([&](Transaction& tx) { tx.splice(path, turn / 2, 1, ""); }));
    }
  }
  return all;
}

std::optional<Delta> unless_refused(FunctionRef<Delta()> read) {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

TEST(Keystrokes, AreReadAsALoadReadsThemHoweverTheyAreAltered) {
  const auto agree = [](const Bytes& body) {
    const Bytes bytes = detail::seal(detail::Format::document, body);
    return unless_refused([&] { return Delta::decode(bytes); }) ==
           unless_refused([&] { return Document::load(bytes).state(); });
  };
  for (const Delta& delta : keystrokes()) {
    const Bytes sealed = delta.encode();
    const detail::Unsealed envelope(detail::Format::document, sealed);
    for (Bytes body(envelope.body().begin(), envelope.body().end()); !body.empty(); body.pop_back()) {
      ASSERT_TRUE(agree(body));
    }
    for (std::size_t bit = 0; bit < 8 * envelope.body().size(); ++bit) {
      Bytes body(envelope.body().begin(), envelope.body().end());
      body[bit / 8] ^= std::byte{1} << (bit % 8);
      ASSERT_TRUE(agree(body)) << "bit " << bit;
    }
  }
}

TEST(Keystrokes, OneThatGoesOnFromAnotherTextsItemStaysAtItsOwnPath) {
  const auto type_twice = [](std::string_view path) {
    Document writer({.new_writer = [] { return 1; }});
    const Delta first = writer.change([&](Transaction& tx) { tx.splice(path, 0, 0, "a"); });
    return std::pair(first, writer.change([&](Transaction& tx) { tx.splice(path, 1, 0, "b"); }));
  };
  for (const char* other : {"/a/u", "/t", "/b/a/t"}) {
    Document reader;
    reader.merge(type_twice("/a/t").first);
    reader.merge(type_twice(other).second);
    EXPECT_EQ(reader.to_json("/a/t", OnConflict::fail), "a") << other;
  }
}

}  // namespace
