// One committed write to an open store, beside a bare SQLite insert with the same journal and the same syncs.

#include <aunar/store/store.hpp>

#include <sqlite3.h>

#include <filesystem>
#include <string>

#include "bench.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

constexpr int edits = 2000;

class BareTable {
 public:
  explicit BareTable(const std::filesystem::path& path) {
    sqlite3_open(path.c_str(), &connection_);
    sqlite3_exec(connection_, "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; CREATE TABLE t (key, value)", nullptr,
                 nullptr, nullptr);
    sqlite3_prepare_v2(connection_, "INSERT INTO t VALUES ('key12345', 1)", -1, &insert_, nullptr);
  }
  BareTable(const BareTable&) = delete;
  BareTable& operator=(const BareTable&) = delete;
  ~BareTable() {
    sqlite3_finalize(insert_);
    sqlite3_close(connection_);
  }

  void insert() {
    check(sqlite3_step(insert_) == SQLITE_DONE, "the bare insert commits");
    sqlite3_reset(insert_);
  }

 private:
  sqlite3* connection_ = nullptr;
  sqlite3_stmt* insert_ = nullptr;
};

std::string key_path(int key) { return "/key" + std::to_string(key); }

void measure_durable_edits(const std::filesystem::path& folder, int keys) {
  const std::string size = std::to_string(keys);
  BareTable bare(folder / ("bare" + size));
  StoredDocument document = Store::open(folder / size).document();
  document.change([&](Transaction& tx) {
    for (int key = 0; key < keys; ++key) tx.set(key_path(key), key);
  });

  // They take turns, so that both meet the same disk. The mean counts the snapshots that fall due.
  double ours = 0;
  double theirs = 0;
  std::string path;
  for (int edit = 1; edit <= edits; ++edit) {
    path = key_path(edit * 7919 % keys);
    ours += seconds([&] { document.change([&](Transaction& tx) { tx.set(path, -edit); }); });
    theirs += seconds([&] { bare.insert(); });
  }
  const StoredDocument reopened = Store::open(folder / size).document();
  check(reopened.to_json(path, OnConflict::fail) == -edits && reopened.version() == document.version(),
        "the file holds every edit");
  report("edit_" + size + "_keys_seconds", ours / edits);
  report("bare_insert_" + size + "_keys_seconds", theirs / edits);
  report("edit_to_insert_" + size + "_keys_ratio", ours / theirs, at_most(2));
}

void run_durable_edit() {
  const Scratch scratch;
  measure_durable_edits(scratch.path, 1000);
  measure_durable_edits(scratch.path, 1'000'000 * static_cast<int>(scale()));
}

const Workload durable_edit{"durable-edit", run_durable_edit};

}  // namespace
}  // namespace aunar::bench
