// Real stores, through a mailbox such as a user would write.

#include <aunar/net/link.hpp>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <map>
#include <mutex>
#include <thread>

namespace {

using namespace std::chrono_literals;
using aunar::Blob;
using aunar::Bytes;
using aunar::ErrorCode;
using aunar::Store;

/// It has no stamps, so damage to `blobs` is silent.
class MapMailbox : public aunar::Mailbox {
 public:
  [[nodiscard]] aunar::MailboxTraits traits() const override { return {.address = "map", .grace = 0s, .poll = 1h}; }
  std::vector<Blob> list() override {
    const std::scoped_lock lock(mutex);
    if (down) throw aunar::Error(ErrorCode::io, "the map is down");
    std::vector<Blob> listing = ghosts;
    for (const auto& [name, content] : blobs) listing.push_back({name, content.size()});
    return listing;
  }
  std::optional<Bytes> get(const Blob& blob) override {
    if (before_get) std::exchange(before_get, {})();
    const std::scoped_lock lock(mutex);
    return blobs.contains(blob.name) ? std::optional(blobs[blob.name]) : std::nullopt;
  }
  Blob put(const std::string& name, aunar::ByteView content) override {
    const std::scoped_lock lock(mutex);
    blobs[name].assign(content.begin(), content.end());
    for (const auto& announce : watchers) announce();
    return {name, content.size()};
  }
  void remove(const Blob& blob) override {
    const std::scoped_lock lock(mutex);
    blobs.erase(blob.name);
  }
  void watch(const std::function<void()>& announce) override {
    const std::scoped_lock lock(mutex);
    watchers.push_back(announce);
  }
  void interrupt() noexcept override { interrupted = true; }

  std::mutex mutex;
  std::map<std::string, Bytes> blobs;
  std::vector<std::function<void()>> watchers;
  /// These are listed, but are not there.
  std::vector<Blob> ghosts;
  std::function<void()> before_get;
  std::atomic<bool> down = false;
  std::atomic<bool> interrupted = false;
};

std::string letters(std::size_t count, std::uint64_t state = 1) {
  std::string text(count, ' ');
  for (char& letter : text) letter = static_cast<char>('0' + ((state = state * 6364136223846793005 + 1) >> 58));
  return text;
}

class OwnMailbox : public testing::Test {
 protected:
  OwnMailbox() { std::filesystem::create_directory(folder); }
  ~OwnMailbox() override { std::filesystem::remove_all(folder); }

  Store new_store() { return Store::open(folder / std::to_string(aunar::random_writer())); }

  aunar::LinkStatus sync(const Store& store, aunar::MailboxOptions options = {}, bool verify = false) {
    return aunar::sync_once(store, mailbox,
                            {.mailbox = std::move(options),
                             .verify = verify,
                             .on_warning = [this](const std::string& text) { warnings += text; }});
  }
  std::optional<ErrorCode> refusal(const Store& store) {
    try {
      sync(store);
      return std::nullopt;
    } catch (const aunar::Error& error) {
      return error.code();
    }
  }
  Store newcomer() {
    Store store = new_store();
    sync(store);
    return store;
  }

  static void set(const Store& store, const char* path, aunar::Json value, const std::string& document = "main") {
    store.document(document).change([&](aunar::Transaction& tx) { tx.set(path, std::move(value)); });
  }
  static aunar::Json read(const Store& store, const std::string& document = "main") {
    return store.document(document).to_json("", aunar::OnConflict::fail);
  }
  static bool eventually(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 6000 && !holds(); ++tries) std::this_thread::sleep_for(10ms);
    return holds();
  }

  std::filesystem::path folder = testing::TempDir() + "aunar-" + std::to_string(aunar::random_writer());
  std::shared_ptr<MapMailbox> mailbox = std::make_shared<MapMailbox>();
  std::string warnings;
};

TEST_F(OwnMailbox, LinksCarryEditsAsSoonAsTheyAreAnnounced) {
  const Store phone = new_store(), laptop = new_store();
  const aunar::LinkOptions options{.mailbox = {.key = aunar::Key::generate()}};
  aunar::Link phone_link = aunar::connect(phone, mailbox, options);
  aunar::Link laptop_link = aunar::connect(laptop, mailbox, options);
  ASSERT_TRUE(laptop_link.wait(60s));
  set(phone, "/color", "red");
  EXPECT_TRUE(eventually([&] { return read(laptop).contains("color"); }));
}

TEST_F(OwnMailbox, ALinkSaysWhyItIsOfflineAndComesBack) {
  const Store store = new_store();
  set(store, "/k", 1);
  mailbox->down = true;
  aunar::Link link = aunar::connect(store, mailbox);
  ASSERT_TRUE(eventually([&] { return link.status().error.has_value(); }));
  EXPECT_STREQ(link.status().error->what(), "the map is down");
  mailbox->down = false;
  ASSERT_TRUE(link.wait(60s));
  EXPECT_EQ(read(newcomer()), read(store));
}

TEST_F(OwnMailbox, ItIsInterruptedWhenALinkEndsAndNotAfterOneSync) {
  const Store store = newcomer();
  EXPECT_FALSE(mailbox->interrupted);
  ASSERT_TRUE(aunar::connect(store, mailbox).wait(60s));
  EXPECT_TRUE(mailbox->interrupted);
}

TEST_F(OwnMailbox, SilentDamageIsFoundByVerifyingAndHealed) {
  const Store store = new_store();
  set(store, "/k", 1);
  sync(store);
  const std::string name = mailbox->blobs.begin()->first;
  mailbox->blobs[name][8] ^= std::byte{1};
  EXPECT_EQ(sync(store).sent_bytes, 0);
  EXPECT_EQ(warnings, "");

  sync(store, {}, true);
  EXPECT_NE(warnings.find(name), std::string::npos);
  EXPECT_EQ(read(newcomer()), read(store));
}

TEST_F(OwnMailbox, EveryCutAndEveryFlippedBitOfABlobIsRefusedWithNothingApplied) {
  for (const auto& key : {std::optional<aunar::Key>(), std::optional(aunar::Key::generate())}) {
    const Store writer = new_store(), reader = new_store();
    set(writer, "/k", 1);
    mailbox->blobs.clear();
    aunar::sync_once(writer, mailbox, {.mailbox = {.key = key}});
    const auto [name, sound] = *mailbox->blobs.begin();
    const auto documents_from = [&](const Bytes& content) {
      mailbox->blobs = {{name, content}};
      warnings.clear();
      aunar::sync_once(reader, mailbox, {.mailbox = {.key = key}, .verify = true, .on_warning = [&](const auto& text) {
                                           warnings += text;
                                         }});
      return reader.summary().versions.size();
    };
    for (std::size_t bit = 0; bit < 9 * sound.size(); ++bit) {
      Bytes harmed = sound;
      if (bit < 8 * sound.size()) harmed[bit / 8] ^= std::byte{1} << bit % 8;
      if (bit >= 8 * sound.size()) harmed.resize(bit - (8 * sound.size()));
      try {
        ASSERT_EQ(documents_from(harmed), 0) << bit;
        EXPECT_NE(warnings.find(name), std::string::npos) << bit;
      } catch (const aunar::Error& error) {
        // With no key, a damaged blob that starts as encrypted data does stops the sync.
        EXPECT_TRUE(!key && bit < 8 && reader.documents().empty()) << bit << ": " << error.what();
      }
    }
    EXPECT_EQ(documents_from(sound), 1);
  }
}

TEST_F(OwnMailbox, AReplacementThatRottedDuringTheGraceWaitIsWrittenAgainBeforeAnythingIsDeleted) {
  const Store store = new_store();
  set(store, "/k", letters(5000));
  sync(store, {.grace = 1h});
  set(store, "/k", 1);
  sync(store, {.grace = 1h});
  ASSERT_GT(mailbox->blobs.size(), 1);
  mailbox->blobs.rbegin()->second[8] ^= std::byte{1};
  sync(store, {.grace = 0s});
  EXPECT_EQ(read(newcomer()), read(store));
}

TEST_F(OwnMailbox, ABlobThatIsReplacedWhileItIsBeingFetchedIsFollowedToItsReplacement) {
  const Store writer = new_store();
  set(writer, "/k", letters(5000));
  sync(writer);
  mailbox->before_get = [&] {
    set(writer, "/k", 1);
    sync(writer);
  };
  EXPECT_EQ(read(newcomer()), aunar::Json({{"k", 1}}));
}

TEST_F(OwnMailbox, AListingThatStaysOutOfDateFailsTheSyncAfterPublishing) {
  const Store store = new_store();
  set(store, "/k", 1);
  mailbox->ghosts = {{"0000000001-0123456789abcdef.aunar", 50}};
  EXPECT_EQ(refusal(store), ErrorCode::io);
  mailbox->ghosts.clear();
  EXPECT_EQ(read(newcomer()), read(store));
  EXPECT_EQ(refusal(store), std::nullopt);
}

TEST_F(OwnMailbox, ManySmallEditsNeverUploadALargeDocumentAgain) {
  const Store store = new_store();
  set(store, "/large", letters(100'000));
  sync(store);
  for (int edit = 0; edit < 100; ++edit) {
    set(store, "/k", edit);
    ASSERT_LT(sync(store).sent_bytes, 300);
    ASSERT_LE(mailbox->blobs.size(), 33);
  }
  EXPECT_EQ(read(newcomer()), read(store));
}

TEST_F(OwnMailbox, ALargeStoreIsSplitAmongBlobsAndThenLeftAlone) {
  const Store store = new_store();
  for (int document = 0; document < 3; ++document) set(store, "/k", letters(12'000'000), std::to_string(document));
  sync(store);
  EXPECT_EQ(mailbox->blobs.size(), 2);
  const Store other = newcomer();
  EXPECT_EQ(other.summary(), store.summary());
  EXPECT_EQ(sync(store).sent_bytes + sync(other).sent_bytes, 0);
}

TEST_F(OwnMailbox, TwoHistoriesWithOneDotAreAnErrorAndTheOtherDocumentsStillMerge) {
  const auto forged = [](const char* value) {
    aunar::Document document({.new_writer = [] { return aunar::Writer{7}; }});
    document.change([&](aunar::Transaction& tx) { tx.set("/k", value); });
    return aunar::Bundle{{{"main", {.state = document.save()}}}};
  };
  Store first = new_store(), second = new_store();
  first.merge(forged("one"));
  second.merge(forged("two"));
  set(first, "/k", 1, "other");
  sync(first);
  EXPECT_EQ(refusal(second), ErrorCode::diverged);
  EXPECT_EQ(read(second, "other"), read(first, "other"));
}

}  // namespace
