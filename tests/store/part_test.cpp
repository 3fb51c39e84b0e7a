// Reads and edits that load only a part of a document give what they would in the whole.

#include "support.hpp"

namespace aunar::testing {
namespace {

class Part : public InFolder {
 protected:
  /// A document that is not in memory.
  [[nodiscard]] StoredDocument unloaded() const { return open("a.db").document(); }
};

std::string outcome_of(FunctionRef<std::string()> call) {
  try {
    return call();
  } catch (const Error& error) {
    return error.what();
  }
}

std::string random_path(std::mt19937& random) {
  std::string path;
  for (auto tokens = 1 + (random() % 3); tokens > 0; --tokens) path += std::array{"/a", "/b", "/0", "/1"}[random() % 4];
  return path;
}

std::function<void(Transaction&)> random_edit(std::mt19937& random, const std::string& path) {
  const Json value = parse_json(std::array{"1", R"({"a":[1,{"b":2}],"b":{}})", R"([{"a":1,"b":1},{"a":1}])",
                                           R"([{"a":1,"b":2},{"a":1}])"}[random() % 4]);
  return [path, value, kind = random() % 10](Transaction& tx) {
    if (kind == 0) return tx.remove(path);
    if (kind == 1) return tx.increment(path);
    if (kind == 2) return tx.insert(path, value);
    if (kind == 3) return tx.move(path, 0);
    if (kind == 4) return tx.splice(path, 0, 0, "x");
    tx.set(path, value);
  };
}

TEST_F(Part, TheRootAndADocumentInMemoryAreReadWhole) {
  set(unloaded(), "", {{"a", 1}, {"b", 2}});
  open("a.db").compact();
  const auto size = [](const Document& document) { return document.to_json("", OnConflict::fail).size(); };
  const StoredDocument document = unloaded();
  EXPECT_EQ(document.view_at("/a", size), 1);
  EXPECT_EQ(document.view_at("", size), 2);
  EXPECT_EQ(document.view_at("/a", size), 2);
}

TEST_F(Part, AgreesWithTheWholeOnRandomEditsOfTwoReplicas) {
  std::mt19937 random(1);
  Document peer;
  for (int step = 0; step < 300; ++step) {
    const std::string path = random_path(random);
    const auto edit = random_edit(random, path);
    const auto change = [&](Document& document) { return outcome_of([&] { return document.change(edit), ""; }); };
    Document whole = unloaded().view([](const Document& document) { return document; });
    const auto read = [&](const Document& document) {
      const auto json = outcome_of([&] { return document.to_json(path, OnConflict::mark, Syntax::typed).dump(); });
      return json + std::to_string(document.conflicts(path).size());
    };
    ASSERT_EQ(unloaded().view_at(path, read), read(whole)) << path << " at step " << step;
    if (random() % 2 == 0) {
      change(peer);
    } else {
      const std::string outcome = outcome_of([&] { return unloaded().change_at(path, edit), ""; });
      // Concurrent things are ordered by writer, so the whole must write as the store did.
      for (const Writer writer : unloaded().version().difference(whole.version()).writers())
        detail::write_as(whole, writer);
      ASSERT_EQ(outcome, change(whole));
      ASSERT_EQ(unloaded().conflicts().size(), whole.conflicts().size()) << path << " at step " << step;
      ASSERT_EQ(open("a.db").count_conflicts()["main"], whole.conflicts().size()) << path << " at step " << step;
      ASSERT_EQ(shown(unloaded()), whole.to_json("", OnConflict::mark).dump()) << "at step " << step;
    }
    if (step % 10 != 0) continue;
    unloaded().merge(peer.state());
    unloaded().view([&](const Document& document) { peer.merge(document.state()); });
    if (step % 20 == 0) open("a.db").compact();
  }
}

TEST_F(Part, LoadsOnlyWhatIsOnTheWay) {
  set(unloaded(), "", parse_json(R"({"a":{"x":1,"y":[2]},"b":3})"));
  open("a.db").compact();
  const auto all = [](const Document& document) { return document.to_json("", OnConflict::fail).dump(); };
  EXPECT_EQ(unloaded().view_at("/a/y", all), R"({"a":{"y":[2]}})");
}

TEST_F(Part, CannotLeaveAsIfItWereTheWhole) {
  set(unloaded(), "", {{"a", 1}, {"b", 2}});
  open("a.db").compact();
  unloaded().view_at("/a", [](const Document& part) {
    EXPECT_TRUE(refuses(ErrorCode::misuse, "only a part", [&] { return part.save(); }));
    EXPECT_TRUE(refuses(ErrorCode::misuse, "only a part", [&] { return part.state(); }));
    EXPECT_TRUE(refuses(ErrorCode::misuse, "only a part", [&] { return part.difference(part.version()); }));
    EXPECT_TRUE(refuses(ErrorCode::misuse, "only a part", [&] { return Document(part); }));
  });
}

TEST_F(Part, KeepsAConflictingListThatDiffersOnlyOffTheWay) {
  Document peer;
  set(unloaded(), "/list", parse_json(R"([{"a":1,"b":"ours"}])"));
  unloaded().merge(peer.change([](Transaction& tx) { tx.set("/list", parse_json(R"([{"a":1,"b":"theirs"}])")); }));
  open("a.db").compact();
  unloaded().change_at("/list/0/a", [](Transaction& tx) { tx.set("/list/0/a", 2); });
  EXPECT_EQ(unloaded().get("/list").size(), 2U);
}

TEST_F(Part, AnEditThatMakesASnapshotDueKeepsTheRest) {
  set(unloaded(), "/rest", "kept");
  open("a.db").compact();
  unloaded().change_at("/large", [](Transaction& tx) { tx.set("/large", noise(100'000)); });
  EXPECT_GT(open("a.db").info().documents.at(0).snapshot_bytes, 50'000U);
  EXPECT_EQ(shown(unloaded(), "/rest"), R"("kept")");
  open("a.db").verify();
}

}  // namespace
}  // namespace aunar::testing
