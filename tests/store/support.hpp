#pragma once

#include <aunar/store/store.hpp>

#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "support/refusal.hpp"

namespace aunar::testing {

inline std::string contents_of(const std::filesystem::path& file) {
  std::stringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

/// Gives each test a folder of its own, which also holds its leases.
class InFolder : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = parent / "aunar-test-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    ::setenv("XDG_RUNTIME_DIR", pattern.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no thread has started.
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] Store open(const std::string& name, const StoreOptions& options = {}) const {
    return Store::open(folder / name, options);
  }
  [[nodiscard]] std::string contents(const std::string& name) const { return contents_of(folder / name); }
  /// Writes in place, so that the file keeps its inode.
  void overwrite(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
  }

  std::filesystem::path parent = std::filesystem::temp_directory_path();
  std::filesystem::path folder;
};

/// The same in memory, for tests that commit thousands of times and do not depend on a real sync.
class InQuickFolder : public InFolder {
 protected:
  InQuickFolder() { parent = "/dev/shm"; }
};

/// Plain JSON that only events change.
class Mirror {
 public:
  explicit Mirror(StoredDocument document)
      : json(document.to_json("", OnConflict::mark)), subscription_(document.subscribe("", [this](const Event& event) {
          for (const Edit& edit : event.edits) json.patch_inplace(Json::array({to_patch(edit)}));
          origins.push_back(event.origin);
        })) {}

  Json json;
  std::vector<Origin> origins;

 private:
  Subscription subscription_;
};

/// Another program's connection to a file.
class Sqlite {
 public:
  explicit Sqlite(const std::filesystem::path& path) { sqlite3_open(path.c_str(), &connection_); }
  Sqlite(const Sqlite&) = delete;
  Sqlite& operator=(const Sqlite&) = delete;
  ~Sqlite() { sqlite3_close(connection_); }
  void run(const char* sql) { ASSERT_EQ(sqlite3_exec(connection_, sql, nullptr, nullptr, nullptr), SQLITE_OK) << sql; }
  /// The first column of the first row.
  std::int64_t number(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr);
    EXPECT_EQ(sqlite3_step(statement), SQLITE_ROW) << sql;
    const std::int64_t result = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return result;
  }

 private:
  sqlite3* connection_ = nullptr;
};

inline Delta set(StoredDocument document, std::string_view path, const Json& value) {
  return document.change([&](Transaction& tx) { tx.set(path, value); });
}
inline Delta increment(StoredDocument document, std::string_view path) {
  return document.change([&](Transaction& tx) { tx.increment(path); });
}
/// Equal values print equally, and a failed comparison can be read.
inline std::string shown(const StoredDocument& document, std::string_view path = "") {
  return document.to_json(path, OnConflict::mark).dump();
}

/// Text that does not compress much.
inline std::string noise(std::size_t size, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>('0' + random() % 43);
  return text;
}

/// Runs `work` in a forked process, which exits with 0 unless it throws.
inline pid_t spawn(FunctionRef<void()> work) {
  const pid_t child = ::fork();
  if (child != 0) return child;
  try {
    work();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    ::_exit(1);
  }
  ::_exit(0);
}
inline bool succeeds(pid_t child) {
  int status = 0;
  return ::waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace aunar::testing
