#include <aunar/document/query.hpp>

#include "replicas.hpp"

namespace {

using namespace aunar;  // NOLINT(google-build-using-namespace)
using Deletion = Replicas;

bool holds_bytes(const Bytes& bytes, std::string_view text) {
  return as_chars(bytes).find(text) != std::string_view::npos;
}

TEST_F(Deletion, TakesEverythingAndRefusesEveryLaterEdit) {
  a.set_author("Ana");
  start(R"({"t":{"$text":"secret"},"tree":{"$tree":[{"children":[{}]}]}})");
  std::vector<Edit> heard;
  const Subscription listening = b.subscribe("", [&](const Event& event) { heard = event.edits; });
  b.merge(detail::delete_document(a));
  EXPECT_EQ(a.save(), b.save());
  EXPECT_TRUE(b.empty() && detail::is_deleted(b.version()));
  EXPECT_EQ(to_patch(heard.at(0)).dump(), R"({"op":"remove","path":"/t"})");
  EXPECT_FALSE(holds_bytes(b.save(), "Ana") || detail::take_overruled(b));
  EXPECT_TRUE(detail::delete_document(b).empty());
  a = Document::load(b.save());
  EXPECT_TRUE(refuses_edit(ErrorCode::not_found, "deleted", [](Transaction& tx) { tx.set("/x", 1); }));
}

TEST_F(Deletion, IsNotUndoneByALateEditWhoseReplicaIsToldWhatItHad) {
  start(R"({"n":1})");
  detail::delete_document(a);
  const Delta late = b.change([](Transaction& tx) { tx.set("/late", "word"); });
  const Version with_late_edit = [&] {
    Version version = a.version();
    version.join(b.version());
    return version;
  }();
  Bytes logged;
  a.merge(late, [&](const Delta& fresh) { logged = fresh.encode(); });
  EXPECT_TRUE(a.empty());
  EXPECT_FALSE(holds_bytes(logged, "word") || holds_bytes(a.save(), "word"));
  EXPECT_NE(a.version(), with_late_edit)
      << "a replica that knows no deletion, and so keeps the edit, must be sent its removal";

  sync();
  const detail::Overruled told = detail::take_overruled(b).value();
  EXPECT_EQ(told.had.dump(), R"({"late":"word","n":1})");
  EXPECT_EQ(told.writers, std::vector{b.writer()});
  EXPECT_FALSE(detail::take_overruled(b));
}

TEST_F(Deletion, EndsInOneStateInAnyOrder) {
  std::vector<Delta> deltas{a.change([](Transaction& tx) { tx.splice("/t", 0, 0, "one"); })};
  sync();
  Document other = a;
  deltas.push_back(b.change([](Transaction& tx) { tx.splice("/t", 1, 1, "two"); }));
  deltas.push_back(b.change([](Transaction& tx) { tx.set("/n", 1); }));
  deltas.push_back(detail::delete_document(a));
  other.merge(deltas[1]);
  deltas.push_back(detail::delete_document(other));
  std::vector<std::size_t> order{0, 1, 2, 3, 4};
  std::set<Bytes> ends;
  for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
    Document document;
    for (const std::size_t index : order) document.merge(deltas[index]);
    ends.insert(document.save());
  }
  EXPECT_EQ(ends.size(), 1U);
}

}  // namespace
