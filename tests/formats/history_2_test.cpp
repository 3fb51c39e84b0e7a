// What a store with history wrote in format 2. Neither these tests nor the files in history-2/ ever change.

#include "store/support.hpp"

namespace aunar::testing {
namespace {

/// It has a start, a packed page, a checkpoint, two entries as they came, a removed record, and an earlier seed.
class History2 : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    std::filesystem::copy(AUNAR_FIXTURES "/history-2", folder);
  }
};

TEST_F(History2, HasItsPoliciesEntriesAndStates) {
  const Store store = open("store.db", {.mode = OpenMode::read_only});
  store.verify();
  EXPECT_EQ(store.history_policies(), (std::map<std::string, std::string>{{"", "forever"}, {"tmp/", "off"}}));
  const History history = store.document().history();
  std::string log;
  for (const HistoryEntry& entry : history.log()) {
    log += std::to_string(entry.id) + entry.author.value_or("") + entry.label.value_or("") + entry.paths.at(0) + " ";
  }
  EXPECT_EQ(log, "5Cy/color 4Ana/task/done 3Ben/note 2Anared/color 1 ");
  EXPECT_EQ(history.log().at(2).time.time_since_epoch().count(), 1'798'685'203'722);
  EXPECT_EQ(history.at(1).to_json("", OnConflict::fail).dump(), R"({"task":{"title":"Paint"}})");
  EXPECT_EQ(history.at("red").to_json("", OnConflict::fail).dump(), R"({"color":"red","task":{"title":"Paint"}})");
  EXPECT_EQ(history.at(3).to_json("/note", OnConflict::fail), "kite");
}

TEST_F(History2, KnowsItsOwnSideAndTheRemovedRecordAndGoesOn) {
  StoredDocument document = open("store.db").document();
  EXPECT_EQ(document.own_sides(document.conflicts("/color").at(0)), std::vector<std::size_t>{1});
  document.change([](Transaction& tx) { tx.restore_whole("/task"); });
  EXPECT_EQ(document.history().at(6).to_json("/task", OnConflict::fail).dump(), R"({"done":true,"title":"Paint"})");
  open("store.db").verify();
}

}  // namespace
}  // namespace aunar::testing
