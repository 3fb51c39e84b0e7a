// Bundles, sync between stores, the protocols' view of a store, and values of other types.

#include <aunar/types/counters.hpp>

#include <set>

#include "store/support.hpp"

namespace aunar::testing {
namespace {

using Bundles = InFolder;
using Syncing = InFolder;
using Log = InFolder;
using Values = InFolder;
using DocumentNames = std::vector<std::string>;

/// 5,000 keys, a third of them overwritten, so that the list of what was ever removed is long.
void fill(StoredDocument document) {
  for (const unsigned step : {1U, 3U}) {
    document.change([&](Transaction& tx) {
      for (unsigned i = 0; i < 5000; i += step) tx.set("/" + std::to_string(i), noise(12, i + step));
    });
  }
}

TEST_F(Bundles, EveryCutAndEveryFlippedBitIsRefused) {
  const Store store = open("a");
  set(store.document(), "/x", 1);
  const auto try_all = [](const Bytes& sound, FunctionRef<void(ByteView)> decode) {
    decode(sound);
    for (std::size_t bit = 0; bit < 8 * sound.size(); ++bit) {
      Bytes flipped = sound;
      flipped[bit / 8] ^= std::byte{1} << bit % 8;
      EXPECT_TRUE(refuses(ErrorCode::damaged, "checksum", [&] { decode(flipped); }));
      EXPECT_TRUE(refuses(ErrorCode::damaged, "checksum", [&] { decode(ByteView(sound).first(bit / 8)); }));
    }
  };
  try_all(store.bundle().encode(), [&](ByteView bytes) { EXPECT_EQ(Bundle::decode(bytes), store.bundle()); });
  try_all(store.summary().encode(), [&](ByteView bytes) { EXPECT_EQ(Summary::decode(bytes), store.summary()); });
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "a summary", [&] { (void)Bundle::decode(store.summary().encode()); }));
}

TEST_F(Bundles, ThreeEditsTravelSmallWithTheLogAndStillArriveWithoutIt) {
  Store a = open("a");
  fill(a.document());
  set(a.document("untouched"), "/x", 1);
  open("b").merge(a);
  open("c").merge(a);
  for (const char* path : {"/1", "/2", "/new"}) set(a.document(), path, "edited");

  const Bundle from_log = a.bundle(open("b").summary());
  EXPECT_LT(from_log.encode().size(), 200U);
  EXPECT_EQ(open("b").merge(from_log), DocumentNames{"main"});
  a.compact();
  EXPECT_EQ(open("c").merge(a.bundle(open("c").summary())), DocumentNames{"main"});
  EXPECT_EQ(open("b").document().digest(), a.document().digest());
  EXPECT_EQ(open("c").document().digest(), a.document().digest());
  EXPECT_TRUE(a.bundle(open("c").summary()).parts.empty());
}

TEST_F(Bundles, AChainMergesInAnyOrderAndABrokenOneNotAtAll) {
  const Store a = open("a");
  std::vector<Bundle> chain;
  for (int link = 0; link < 3; ++link) {
    const Summary before = a.summary();
    increment(a.document(), "/n");
    set(a.document("also " + std::to_string(link)), "/x", link);
    chain.insert(chain.begin(), a.bundle(before));
  }
  Store b = open("b");
  const std::string before = contents("b");
  EXPECT_TRUE(refuses(ErrorCode::missing_base, "\"main\"", [&] { b.merge(std::vector{chain[0], chain[2]}); }));
  EXPECT_EQ(contents("b"), before);
  EXPECT_EQ(shown(b.document()), "{}");
  b.merge(chain);
  EXPECT_EQ(b.summary(), a.summary());
  EXPECT_EQ(shown(b.document(), "/n"), "3");
}

TEST_F(Bundles, ABadPartFailsABatchEvenIfTheErrorIsCaught) {
  set(open("a").document("good"), "/x", 1);
  Bundle bundle = open("a").bundle();
  bundle.parts["rotten"].state = Bytes(20);
  Store b = open("b");
  const auto merge_and_go_on = [&] { EXPECT_TRUE(refuses(ErrorCode::damaged, "rotten", [&] { b.merge(bundle); })); };
  EXPECT_TRUE(refuses(ErrorCode::io, "nothing was committed", [&] { b.batch(merge_and_go_on); }));
  EXPECT_TRUE(b.documents().empty());
}

TEST_F(Bundles, MergingAStoreOnlyReadsItAndTakesWhatIsSelected) {
  for (const char* name : {"team/1", "team/2", "private"}) set(open("a").document(name), "/x", 1);
  overwrite("copy", contents("a"));
  const DocumentNames changed = open("b").merge(open("copy", {.mode = OpenMode::read_only}), {.prefix = "team/"});
  EXPECT_EQ(changed, (DocumentNames{"team/1", "team/2"}));
  EXPECT_EQ(open("b").documents(), changed);
  EXPECT_EQ(contents("copy"), contents("a"));
}

TEST_F(Bundles, ThePeersLimitDoesNotApplyToOwnData) {
  const StoreOptions small{.limits = {.max_input_bytes = 1000}};
  set(open("a", small).document(), "/x", std::string(5000, 'x'));
  EXPECT_EQ(shown(open("a", small).document(), "/x").size(), 5002U);
  EXPECT_TRUE(refuses(ErrorCode::limit, "1000", [&] { open("b", small).merge(open("a")); }));
}

TEST_F(Syncing, BothSidesGetWhatTheOtherHadAndThenItCostsLittle) {
  Store a = open("a");
  Store b = open("b");
  fill(a.document());
  set(b.document("other"), "/x", 1);
  const StoreSync first = a.sync(b);
  EXPECT_EQ(first.changed, DocumentNames{"other"});
  EXPECT_GT(first.sent_bytes, 20'000U);
  EXPECT_LT(first.received_bytes, 300U);
  EXPECT_EQ(a.document().digest(), b.document().digest());
  const StoreSync second = a.sync(b);
  EXPECT_TRUE(second.changed.empty());
  EXPECT_LT(second.sent_bytes + second.received_bytes, 300U);
}

TEST_F(Syncing, MoreDocumentsThanOnePollReadsAllArrive) {
  Store a = open("a");
  Store b = open("b");
  a.batch([&] {
    for (int i = 0; i < 10'000; ++i) set(a.document("note" + std::to_string(i)), "/n", i);
  });
  a.sync(b);
  EXPECT_EQ(b.documents().size(), 10'000U);
}

TEST_F(Syncing, AStoreWithItselfChangesNothing) {
  Store a = open("a");
  Store same = open("a");
  set(a.document(), "/x", 1);
  EXPECT_TRUE(a.sync(same).changed.empty());
  EXPECT_EQ(shown(same.document()), R"({"x":1})");
}

// No edit may be lost, whichever way changes travel, and however files are copied, restored and compacted.
TEST_F(Syncing, RandomHistoriesConvergeAndKeepEveryEdit) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    std::minstd_rand random(seed + 1);
    const auto name = [&](std::size_t store) { return std::to_string(seed) + "-" + std::to_string(store); };
    std::vector<Store> stores{open(name(0)), open(name(1), {.log_bytes = 200}), open(name(2))};
    std::vector<std::string> backups{contents(name(0))};
    std::vector<Delta> made;
    int increments = 0;
    for (int step = 0; step < 80; ++step) {
      const std::size_t at = random() % 3;
      Store& store = stores[at];
      Store& other = stores[(at + 1 + random() % 2) % 3];
      const std::string path = "/" + std::to_string(random() % 4);
      const auto action = random() % 12;
      if (action < 3) {
        made.push_back(increment(store.document(), "/n"));
        ++increments;
      }
      if (action == 3 || action == 4) made.push_back(set(store.document(), path, noise(random() % 9000, step)));
      if (action == 5 && !made.empty()) store.document().merge(made[random() % made.size()]);
      if (action == 6) store.compact();
      if (action == 7) backups.push_back(contents(name(at)));
      if (action == 8) overwrite(name(at), backups[random() % backups.size()]);
      if (action < 9) continue;
      Document expected = store.document().view([](const Document& document) { return document; });
      expected.merge(other.document().view([](const Document& document) { return document.state(); }));
      if (action == 9) {
        store.merge(other);
      } else {
        store.sync(other);
        ASSERT_EQ(other.document().digest(), expected.digest());
      }
      ASSERT_EQ(open(name(at)).document().digest(), expected.digest());
    }
    Version dots;
    for (const Delta& delta : made) {
      ASSERT_FALSE(dots.covers(delta.version())) << "a dot was used twice";
      dots.join(delta.version());
      stores[0].document().merge(delta);
    }
    EXPECT_EQ(shown(stores[0].document(), "/n"), std::to_string(increments));
    for (const Store& store : stores) store.verify();
  }
}

LogExtent extent_of(const Store& store) {
  const auto storage = store.storage();
  LogExtent extent;
  storage->read([&] { extent = storage->extent(); });
  return extent;
}

TEST_F(Log, HoldsOnlyTheNewPartOfAMergeWithItsOrigin) {
  const Store store = open("a");
  Document peer;
  peer.merge(set(store.document(), "/known", noise(1000)));
  peer.change([](Transaction& tx) { tx.set("/new", 1); });
  const auto storage = store.storage();
  storage->write([&] {
    EXPECT_TRUE(refuses(ErrorCode::damaged, "", [&] { storage->merge("main", Bytes(9), 7, {}); }));
    EXPECT_TRUE(refuses(ErrorCode::invalid_input, "name", [&] { storage->merge("", peer.save(), 7, {}); }));
    EXPECT_TRUE(storage->merge("main", peer.save(), 7, {}));
    EXPECT_FALSE(storage->merge("main", peer.save(), 8, {}));
  });
  storage->read([&] {
    const std::vector<LogEntry> entries = storage->entries(0, 1 << 20);
    ASSERT_EQ(entries.size(), 2U);
    EXPECT_EQ(entries[0].origin, 0U);
    EXPECT_EQ(entries[1].origin, 7U);
    EXPECT_EQ(entries[1].position, storage->extent().end);
    EXPECT_LT(entries[1].delta.size(), 100U);
    EXPECT_EQ(storage->entries(0, 10).size(), 1U);
  });
}

TEST_F(Log, KeepsToItsBudgetAndSaysWhereItStarts) {
  Store store = open("a", {.log_bytes = 3000});
  store.batch([&] {
    for (unsigned i = 0; i < 200; ++i) set(store.document(std::to_string(i % 2)), "/x", noise(1000, i));
  });
  const LogExtent extent = extent_of(store);
  EXPECT_EQ(extent.end, 200U);
  EXPECT_GT(extent.start, 100U);
  const auto storage = store.storage();
  storage->read([&] { EXPECT_EQ(storage->entries(extent.start, 1 << 20).size(), extent.end - extent.start); });
}

TEST_F(Log, ACopyOrARestoreHasANewIncarnationAndNoAcks) {
  const Store store = open("a");
  const auto storage = store.storage();
  storage->write([&] { storage->set_ack({.peer = 5}, 0); });
  const Incarnation first = extent_of(store).incarnation;
  const std::string backup = contents("a");
  set(store.document(), "/x", 1);
  EXPECT_EQ(extent_of(open("a")).incarnation, first);
  EXPECT_EQ(store.info().peers.at(0).behind, 1U);

  overwrite("copy", contents("a"));
  EXPECT_NE(extent_of(open("copy", {.mode = OpenMode::read_only})).incarnation, first);
  EXPECT_NE(extent_of(open("copy")).incarnation, first);
  overwrite("a", backup);
  const Incarnation second = extent_of(store).incarnation;
  EXPECT_NE(second, first);
  EXPECT_EQ(extent_of(open("a")).incarnation, second);
  storage->read([&] { EXPECT_FALSE(storage->ack({.peer = 5})); });
}

TEST_F(Log, APeerIsListedOnceAndACopyKnowsOfNone) {
  const auto storage = open("a").storage();
  storage->write([&] {
    for (const std::uint64_t scope : {1, 2}) storage->set_ack({.peer = 5, .scope = scope}, 0);
  });
  EXPECT_EQ(open("a").info().peers.size(), 1);
  overwrite("copy", contents("a"));
  const auto reader = open("copy", {.mode = OpenMode::read_only}).storage();
  reader->read([&] { EXPECT_FALSE(reader->ack({.peer = 5, .scope = 1})); });
  set(open("copy").document(), "/n", 1);
  EXPECT_TRUE(open("copy").info().peers.empty());
}

/// A user's own type, with no difference and no version.
struct Seen {
  static constexpr std::string_view type_name = "seen";
  std::set<std::uint64_t> numbers;

  Seen add(std::uint64_t number) {
    numbers.insert(number);
    return {{number}};
  }
  void join(const Seen& other) { numbers.insert(other.numbers.begin(), other.numbers.end()); }
  void write(ByteWriter& out) const {
    for (const std::uint64_t number : numbers) out.varint(number);
  }
  static Seen read(ByteReader& in) {
    Seen seen;
    while (!in.done()) seen.add(in.varint());
    return seen;
  }
  bool operator==(const Seen&) const = default;
};

Seen add(StoredValue<Seen> value, std::uint64_t number) {
  return value.change([&](Seen& seen, Writer) { return seen.add(number); });
}

PNCounter count_one(PNCounter& counter, Writer me) { return counter.increment(me); }

TEST_F(Values, OpeningAsAnotherTypeIsRefused) {
  const Store store = open("a");
  add(store.value<Seen>("seen"), 1);
  set(store.document(), "/x", 1);
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "the type seen", [&] { (void)store.document("seen"); }));
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "the type seen", [&] { (void)store.value<PNCounter>("seen"); }));
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "the type document", [&] { (void)store.value<Seen>("main"); }));
  EXPECT_EQ(store.info().documents.at(1).type, "seen");
}

TEST_F(Values, AStoreThatNeverOpensThemRelaysThemAndStaysSmall) {
  Store a = open("a");
  Store b = open("b");
  Store relay = open("relay");
  const StoredValue<PNCounter> held = a.value<PNCounter>("n");
  for (int round = 0; round < 5; ++round) {
    for (Store store : {a, b}) {
      auto counter = store.value<PNCounter>("n");
      store.batch([&] {
        for (int i = 0; i < 100; ++i) counter.change(count_one);
      });
      store.sync(relay);
    }
    EXPECT_EQ(held.get().value(), 200 * round + 100);
  }
  a.sync(relay);
  EXPECT_EQ(held.get().value(), 1000);
  EXPECT_LT(relay.bundle().encode().size(), 2000U);
}

TEST_F(Values, AFailedChangeAndARestoreBothTakeTheValueBack) {
  StoredValue<Seen> value = open("a").value<Seen>("seen");
  add(value, 1);
  const std::string backup = contents("a");
  const auto fail = [](Seen& seen, Writer) -> Seen {
    seen.add(2);
    throw Error(ErrorCode::limit, "stop");
  };
  EXPECT_TRUE(refuses(ErrorCode::limit, "stop", [&] { value.change(fail); }));
  value.merge({{3}});
  EXPECT_EQ(value.get(), (Seen{{1, 3}}));
  overwrite("a", backup);
  EXPECT_EQ(value.get(), Seen{{1}});
}

TEST_F(Values, DifferentThingsUnderOneNameAreAllKept) {
  add(open("a").value<Seen>("x"), 1);
  open("b").value<PNCounter>("x").change(count_one);
  set(open("c").document("x"), "/k", 1);
  Store all = open("all");
  for (const char* name : {"a", "b", "c"}) all.merge(open(name));
  EXPECT_EQ(all.value<Seen>("x").get(), Seen{{1}});
  EXPECT_EQ(all.value<PNCounter>("x").get().value(), 1);
  EXPECT_EQ(shown(all.document("x"), "/k"), "1");
}

}  // namespace
}  // namespace aunar::testing
