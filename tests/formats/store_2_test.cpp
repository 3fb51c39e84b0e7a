// What store format 2 wrote. Neither these tests nor the files in store-2/ ever change.

#include "store/support.hpp"

namespace aunar::testing {
namespace {

/// "main" is in shards, with one change after them, and "small" is not. The first has twenty large keys, a very long
/// key, and a list, a text and a set that are each larger than a full shard.
class Store2 : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    std::filesystem::copy(AUNAR_FIXTURES "/store-2", folder);
  }

  [[nodiscard]] StoredDocument unloaded() const { return open("store.db", {.mode = OpenMode::existing}).document(); }
  [[nodiscard]] Json read_at(const std::string& path) const {
    return unloaded().view_at(path, [&](const Document& part) { return part.to_json(path, OnConflict::fail); });
  }
};

TEST_F(Store2, OpensWholeAndInParts) {
  EXPECT_EQ(unloaded().digest().hex(), "0ddf6b2d4a239be41cec870e4c3163c4");
  EXPECT_EQ(shown(open("store.db").document("small")), R"({"x":1})");
  for (char key = 'a'; key < 'u'; ++key) EXPECT_TRUE(read_at(std::string("/map/") + key) == std::string(150'000, key));
  EXPECT_EQ(read_at("/" + std::string(300, 'k')), "long");
  EXPECT_EQ(read_at("/list/3/n"), 3);
  EXPECT_TRUE(read_at("/text") == std::string(300'000, 't'));
  EXPECT_EQ(read_at("/set").size(), 2U);
  EXPECT_EQ(read_at("/late"), true);
  open("store.db").verify();
}

TEST_F(Store2, TakesAChangeThatRewritesSomeShards) {
  Document expected = unloaded().view([](const Document& document) { return document; });
  expected.merge(unloaded().change_at("/map/c", [](Transaction& tx) { tx.set("/map/c", noise(400'000)); }));
  EXPECT_GT(open("store.db").info().documents.at(0).snapshot_bytes, 200'000U);
  EXPECT_EQ(unloaded().digest(), expected.digest());
  open("store.db").verify();
}

}  // namespace
}  // namespace aunar::testing
