// Damaged files, failing disks, and kills.

#include <csignal>
#include <thread>

#include "store/support.hpp"

namespace aunar::testing {
namespace {

using Damage = InFolder;
using Faults = InFolder;

/// While it lives, SQLite's files fail one write, sync or truncation, and perhaps all that follow.
class FailingDisk {
 public:
  FailingDisk() {
    real = sqlite3_vfs_find(nullptr);
    vfs_ = *real;
    vfs_.zName = "failing";
    vfs_.xOpen = open_file;
    sqlite3_vfs_register(&vfs_, 1);
  }
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk() {
    sqlite3_vfs_unregister(&vfs_);
    sqlite3_vfs_register(real, 1);
  }

  /// How many more succeed. Below zero, all do.
  static inline int successes = -1;
  static inline bool stays_broken = false;

 private:
  struct Methods : sqlite3_io_methods {
    const sqlite3_io_methods* real = nullptr;
  };

  static bool fails() {
    if (successes == 0 && stays_broken) return true;
    if (successes < 0) return false;
    return successes-- == 0;
  }
  static const sqlite3_io_methods& behind(sqlite3_file* file) {
    return *static_cast<const Methods*>(file->pMethods)->real;
  }
  static int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
    static std::map<const sqlite3_io_methods*, Methods> wrapped;
    const int result = real->xOpen(real, name, file, flags, granted);
    if (file->pMethods == nullptr) return result;
    Methods& methods = wrapped[file->pMethods] = {*file->pMethods, file->pMethods};
    methods.xWrite = [](sqlite3_file* to, const void* bytes, int size, sqlite3_int64 at) {
      return fails() ? SQLITE_FULL : behind(to).xWrite(to, bytes, size, at);
    };
    methods.xSync = [](sqlite3_file* /*of*/, int /*how*/) { return fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK; };
    methods.xTruncate = [](sqlite3_file* of, sqlite3_int64 size) {
      return fails() ? SQLITE_IOERR_TRUNCATE : behind(of).xTruncate(of, size);
    };
    file->pMethods = &methods;
    return result;
  }

  static inline sqlite3_vfs* real = nullptr;
  sqlite3_vfs vfs_{};
};

TEST_F(Faults, WhicheverWriteFailsMemoryAgreesWithTheDiskAndTheNextChangeWorks) {
  const FailingDisk disk;
  Store store = open("a");
  const StoredDocument document = store.document();
  int changes = 0;
  int heard = 0;
  const Subscription counter = store.document().subscribe("", [&](const Event&) { ++heard; });
  const std::vector<std::function<void()>> operations{
      [&] { set(document, "/small", changes), ++changes; },
      [&] { set(document, "/large", noise(30'000, changes)), ++changes; },
      [&] { store.compact(); },
  };
  for (const bool stays_broken : {false, true}) {
    for (const auto& operation : operations) {
      int failures = 0;
      for (bool failed = true; failed; failures += failed ? 1 : 0) {
        const Digest before = document.digest();
        FailingDisk::stays_broken = stays_broken;
        FailingDisk::successes = failures;
        failed = refuses(operation, ErrorCode::io, "/a: ");
        FailingDisk::successes = -1;
        ASSERT_TRUE(!failed || document.digest() == before);
        ASSERT_EQ(open("a").document().digest(), document.digest());
        increment(document, "/n");
        ASSERT_EQ(heard, ++changes);
      }
      EXPECT_GT(failures, 5);
      store.verify();
    }
  }
}

TEST_F(Faults, AfterAKillEveryAcknowledgedChangeIsThereAndNoneIsHalfThere) {
  (void)open("a");
  for (int kill = 0; kill < 30; ++kill) {
    std::array<int, 2> pipe{};
    ASSERT_EQ(::pipe(pipe.data()), 0);
    const pid_t child = spawn([&] {
      Store store = open("a");
      for (unsigned i = 0;; ++i) {
        std::int64_t count = 0;
        store.document().change([&](Transaction& tx) {
          tx.increment("/n");
          count = tx.to_json("/n", OnConflict::fail);
          tx.set("/copy", {count, noise(3000, i)});
        });
        if (::write(pipe[1], &count, sizeof count) < 0) return;
        if (i % 4 == 3) store.compact();
      }
    });
    ::close(pipe[1]);
    std::int64_t acknowledged = 0;
    ASSERT_GT(::read(pipe[0], &acknowledged, sizeof acknowledged), 0);
    std::this_thread::sleep_for(std::chrono::microseconds(1000 * kill));
    ::kill(child, SIGKILL);
    EXPECT_FALSE(succeeds(child));
    while (::read(pipe[0], &acknowledged, sizeof acknowledged) > 0) {
    }
    ::close(pipe[0]);

    const Store store = open("a", {.mode = OpenMode::read_only});
    store.verify();
    EXPECT_GE(std::stoll(shown(store.document(), "/n")), acknowledged);
    EXPECT_EQ(shown(store.document(), "/n"), shown(store.document(), "/copy/0"));
  }
}

/// A store with a snapshot, a log, and a second document.
void furnish(Store store) {
  set(store.document(), "/old", "in the snapshot");
  store.compact();
  for (int i = 0; i < 3; ++i) increment(store.document(), "/n");
  set(store.document("other"), "/x", 1);
  store.set_record("key", as_bytes("value"));
}

TEST_F(Damage, ARowThatIsAlteredOrMissingIsNamedAndNeverRead) {
  furnish(open("sound"));
  for (const char* harm : {
           "UPDATE store SET writer = writer + 1",
           "DELETE FROM store",
           "UPDATE documents SET name = 'mein' WHERE name = 'main'",
           "UPDATE documents SET last = last - 1",
           "DELETE FROM documents WHERE name = 'main'",
           "DELETE FROM snapshots WHERE part = 1",
           "UPDATE snapshots SET bytes = x'00' WHERE part = 1",
           "DELETE FROM log WHERE number = 3",
           "DELETE FROM log WHERE number = 4",
           "UPDATE log SET delta = (SELECT delta FROM log WHERE number = 2) WHERE number = 4",
           "DROP TABLE log",
       }) {
    overwrite("a", contents("sound"));
    Sqlite(folder / "a").run(harm);
    EXPECT_TRUE(refuses([&] { open("a").verify(); }, ErrorCode::damaged, "/a is damaged")) << harm;
    EXPECT_TRUE(refuses([&] { shown(open("a").document()); }, ErrorCode::damaged, "/a is damaged")) << harm;
    EXPECT_TRUE(refuses([&] { (void)open("a").bundle(); }, ErrorCode::damaged, "/a is damaged")) << harm;
  }
}

TEST_F(Damage, NoFlippedBitGivesWrongDataAndVerifyFindsAllThatMatter) {
  furnish(open("sound"));
  const auto everything = [&](const char* name) {
    const Store store = open(name, {.mode = OpenMode::read_only});
    return shown(store.document()) + shown(store.document("other")) + Json(store.documents()).dump() +
           Digest::of(store.summary().encode()).hex();
  };
  const auto attempt = [](FunctionRef<void()> call) {
    try {
      call();
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  const std::string expected = everything("sound");
  const std::string sound = contents("sound");
  overwrite("a", sound);
  int refused = 0;
  // Most of the file is free space, which is zero.
  for (std::size_t at = 0; at < sound.size(); ++at) {
    if (sound[at] == 0) continue;
    std::string flipped = sound;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    std::fstream(folder / "a", std::ios::binary | std::ios::in | std::ios::out) << flipped;
    if (attempt([&] { EXPECT_EQ(everything("a"), expected) << "at byte " << at; })) continue;
    ++refused;
    EXPECT_FALSE(attempt([&] { open("a", {.mode = OpenMode::read_only}).verify(); })) << "at byte " << at;
  }
  EXPECT_GT(refused, 300);
}

TEST_F(Damage, AFileThatWasCutIsRefused) {
  furnish(open("sound"));
  const std::string sound = contents("sound");
  for (std::size_t size = 1; size < sound.size(); size += 1021) {
    overwrite("a", sound.substr(0, size));
    EXPECT_TRUE(refuses([&] { open("a").verify(); }, ErrorCode::damaged, "/a is ")) << size;
  }
}

}  // namespace
}  // namespace aunar::testing
