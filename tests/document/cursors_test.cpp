#include "document/replicas.hpp"

namespace {

using namespace aunar;
using Cursors = Replicas;

TEST_F(Cursors, FollowTheirNeighbourOnAnyReplicaAndOutliveIt) {
  start(R"({"t":{"$text":"abcd"}})");
  const Bytes sent = a.cursor("/t", 2).encode();
  EXPECT_LE(sent.size(), 17U);
  const Cursor left = Cursor::decode(sent);
  const Cursor right = a.cursor("/t", 2, Stick::right);
  splice(b, 2, 0, "__");
  splice(b, 0, 0, "😀");
  EXPECT_EQ(b.locate(left), (Position{"/t", 3}));
  EXPECT_EQ(b.locate(left, Unit::utf16)->index, 4U);
  EXPECT_EQ(b.locate(right)->index, 5U);
  splice(b, 1, 3, "");
  EXPECT_EQ(b.locate(left)->index, 1U);
  remove(b, "/t");
  EXPECT_EQ(b.locate(left), std::nullopt);
}

TEST_F(Cursors, StayAtTheEndsOfAnEmptyText) {
  start(R"({"t":{"$text":""}})");
  const Cursor first = a.cursor("/t", 0);
  const Cursor last = a.cursor("/t", 0, Stick::right);
  splice(b, 0, 0, "abc");
  EXPECT_EQ(b.locate(first)->index, 0U);
  EXPECT_EQ(b.locate(last)->index, 3U);
}

TEST_F(Cursors, FollowAnElementThatMovesAndATextWhoseElementMoves) {
  start(R"([{"$text":"x"},"y","z"])");
  const Cursor after_first = a.cursor("", 1);
  const Cursor in_text = a.cursor("/0", 1);
  a.change([](Transaction& tx) { tx.move("/0", 2); });
  EXPECT_EQ(a.locate(after_first), (Position{"", 3}));
  EXPECT_EQ(a.locate(in_text), (Position{"/2", 1}));
  const Cursor before_moved = a.cursor("", 2, Stick::right);
  remove(a, "/2");
  EXPECT_EQ(a.locate(before_moved)->index, 2U);
}

TEST_F(Cursors, BadOnesAreRefused) {
  set(a, "/t", R"({"$text":"😀"})");
  set(b, "/t", R"({"$text":"😀"})");
  EXPECT_TRUE(refuses(ErrorCode::not_found, "another document", [&] { return b.locate(a.cursor("/t", 1)); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "past the end", [&] { return a.cursor("/t", 2); }));
  EXPECT_TRUE(refuses(ErrorCode::invalid_input, "inside", [&] { return a.cursor("/t", 1, Stick::left, Unit::utf16); }));
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "not a cursor", [&] { return Cursor::decode(a.save()); }));
}

}  // namespace
