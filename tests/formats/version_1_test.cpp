// What format version 1 wrote. Neither these tests nor the files in version-1/ ever change.

#include <aunar/causal/version_vector.hpp>
#include <aunar/document/json_value.hpp>
#include <aunar/net/link.hpp>
#include <aunar/sync/memory_storage.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include <gmock/gmock.h>

#include "store/support.hpp"

namespace aunar::testing {
namespace {

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t at = 0; (at = text.find_first_not_of(' ', at)) != std::string::npos; at += 2) {
    bytes.push_back(static_cast<std::byte>(std::stoi(text.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

/// Each file holds the same three documents. "main" has every kind of fact and of conflict, "many" is in columns and
/// compressed, and "stock" is a plain value. The store and the mailbox have them as a state and later changes.
class Version1 : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    std::filesystem::copy(AUNAR_FIXTURES "/version-1", folder, std::filesystem::copy_options::recursive);
    expected = parse_json(contents("expected.json"));
  }

  void expect_whole(const Store& store) const {
    EXPECT_THAT(store.documents(), ::testing::ElementsAre("main", "many", "stock"));
    for (const char* name : {"main", "many"}) {
      const StoredDocument document = store.document(name);
      EXPECT_EQ(document.to_json("", OnConflict::mark, Syntax::typed), expected[name]["json"]);
      EXPECT_EQ(document.digest().hex(), expected[name]["digest"].get<std::string>());
    }
    const StoredDocument main = store.document();
    Json conflicts = Json::array();
    for (const Conflict& conflict : main.conflicts()) conflicts.push_back(conflict.path);
    EXPECT_EQ(conflicts, expected["main"]["conflicts"]);
    EXPECT_EQ(main.view([](const Document& document) { return document.extensions("/text").at(0).tag; }), 7);
    EXPECT_EQ(main.locate(Cursor::decode(from_hex(expected["main"]["cursor"]))), (Position{"/text", 2}));
    EXPECT_EQ(store.value<PNCounter>("stock").get().value(), 3);
    store.verify();
  }

  [[nodiscard]] Bundle bundle() const { return Bundle::decode(as_bytes(contents("all.bundle"))); }

  Json expected;
};

TEST_F(Version1, AStoreOpensWholeAndTakesChanges) {
  Store store = open("store.db", {.mode = OpenMode::existing});
  expect_whole(store);
  EXPECT_EQ(as_chars(store.record("note").value()), "kept");
  EXPECT_EQ(store.info().peers.size(), 1);
  store.compact();
  expect_whole(open("store.db"));
  increment(store.document(), "/count");
  EXPECT_EQ(shown(open("store.db").document(), "/count"), "-6");
}

TEST_F(Version1, ABundleMerges) {
  open("new.db").merge(bundle());
  expect_whole(open("new.db"));
}

TEST_F(Version1, ASummarySaysWhatAStoreHas) {
  const Summary summary = Summary::decode(as_bytes(contents("all.summary")));
  EXPECT_TRUE(open("store.db").bundle(summary).parts.empty());
  set(open("store.db").document("many"), "/new", 1);
  const Bundle changes = open("store.db").bundle(summary);
  ASSERT_EQ(changes.parts.size(), 1);
  EXPECT_LT(changes.parts.at("many").state.size(), 48);
}

TEST_F(Version1, AnEncryptedMailboxIsRead) {
  const LinkOptions options{.mailbox = {.key = Key::load(folder / "mailbox.key")}};
  EXPECT_EQ(sync_once(open("new.db"), (folder / "mailbox").string(), options).sent_bytes, 0);
  expect_whole(open("new.db"));
}

/// The file has turns of both sides, as the frames that each sent at one poll. At first "a" had "main", and "b" the
/// rest.
TEST_F(Version1, EitherSideOfARecordedExchangeIsUnderstood) {
  const Json turns = parse_json(contents("exchange.json"));
  for (const std::string side : {"a", "b"}) {
    const auto nonce = [&] { return side == "a" ? 7 : 8; };
    MemoryStorage<> storage({.random = nonce});
    for (const auto& [name, part] : bundle().parts) {
      if ((name == "main") == (side == "a")) storage.merge(name, part.state, 0, {});
    }
    PeerProtocol protocol(storage, {.frame_bytes = 256, .verify = true, .random = nonce});
    protocol.connect(0);
    protocol.set_presence("main", '"' + side + '"');
    std::string heard;
    Milliseconds now{0};
    for (const Json& turn : turns) {
      if (turn["from"].get<std::string>() != side) {
        for (const Json& frame : turn["frames"]) protocol.receive(0, from_hex(frame));
        continue;
      }
      const PeerProtocol::Effects effects = protocol.poll(now += Milliseconds(20));
      ASSERT_TRUE(effects.ended.empty()) << effects.ended[0].reason.what();
      for (const PeerProtocol::Heard& news : effects.presence) heard += news.presence.json;
    }
    EXPECT_TRUE(protocol.status(0).synced());
    EXPECT_EQ(heard, side == "a" ? R"("b")" : R"("a")");
    for (const char* name : {"main", "many"})
      EXPECT_EQ(storage.digest(name).hex(), expected[name]["digest"].get<std::string>());
  }
}

/// `body` is what follows the type's name, with W for the 8 bytes of writer 1.
template <class T>
void expect_bytes(const std::string& name, std::string body, FunctionRef<void(T&)> edit) {
  for (std::size_t at = 0; (at = body.find('W')) != std::string::npos;) body.replace(at, 1, "0100000000000000");
  T value;
  edit(value);
  const Bytes bytes = encode(value);
  const std::string start = std::string{'\x41', static_cast<char>(name.size())} + name;
  EXPECT_EQ(as_chars(bytes).substr(0, bytes.size() - 4), start + std::string(as_chars(from_hex(body)))) << name;
  EXPECT_TRUE(decode<T>(bytes) == value) << name;
}

TEST_F(Version1, PlainValuesHaveTheBytesThatTheManualGives) {
  expect_bytes<GCounter>("g-counter", "01 W 03", [](auto& value) { std::ignore = value.increment(1, 3); });
  expect_bytes<PNCounter>("pn-counter", "00 01 W 02", [](auto& value) { std::ignore = value.decrement(1, 2); });
  expect_bytes<BoundedCounter>("bounded-counter", "01 W 03 00  01 01 01 0200000000000000 01", [](auto& value) {
    std::ignore = value.increment(1, 3);
    std::ignore = value.transfer(1, 2, 1);
  });
  expect_bytes<GSet<std::string>>("g-set<string>", "01 01 61", [](auto& value) { std::ignore = value.add("a"); });
  expect_bytes<TwoPhaseSet<std::int64_t>>("two-phase-set<int64>", "01 01 01 01",
                                          [](auto& value) { std::ignore = value.remove(-1); });
  expect_bytes<LWWRegister<double>>("lww-register<double>", "01 05 01 000000000000e03f",
                                    [](auto& value) { std::ignore = value.set(1, 0.5, 5); });
  expect_bytes<EnableWinsFlag>("enable-wins-flag", "01 W 12  01 01 01",
                               [](auto& value) { std::ignore = value.enable(1); });
  expect_bytes<ORMap<std::string, ORSet<bool>>>("or-map<string,or-set<bool>>", "01 W 12  01 01 016b 00",
                                                [](auto& value) { std::ignore = value["k"].add(1, false); });
  expect_bytes<DisableWinsFlag>("disable-wins-flag", "01 W 12  01 01 01",
                                [](auto& value) { std::ignore = value.enable(1); });
  expect_bytes<MVRegister<JsonValue>>("mv-register<json>", "01 W 12  01 01 02 06 61",
                                      [](auto& value) { std::ignore = value.set(1, JsonValue(Json("a"))); });
  expect_bytes<VersionVector>("version-vector", "01 W 02", [](auto& value) { std::ignore = value.increment(1, 2); });
}

struct Sample {
  static constexpr std::string_view type_name = "sample";
  static auto fields() { return std::tuple(&Sample::at, &Sample::note); }
  bool operator==(const Sample&) const = default;

  std::pair<std::uint8_t, std::int32_t> at;
  std::optional<std::string> note;
};

TEST_F(Version1, CombinationsHaveTheBytesThatTheManualGives) {
  expect_bytes<LatticeMap<std::string, Min<std::int64_t>>>(
      "lattice-map<string,min<int64>>", "01 016b 01 03",
      [](auto& value) { std::ignore = value.update("k", [](auto& least) { return least.offer(-2); }); });
  expect_bytes<Sample>("sample<tuple<uint8,int32>,optional<string>>", "07 01 01 0161",
                       [](auto& value) { value = {{7, -1}, "a"}; });
}

}  // namespace
}  // namespace aunar::testing
