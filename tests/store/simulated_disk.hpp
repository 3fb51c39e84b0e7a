#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace aunar::testing {

/// While it lives, SQLite reaches its real files through it. It fails calls, fills up, and knows what is not yet
/// synced. It must outlive the stores that are opened meanwhile.
class SimulatedDisk {
 public:
  /// The content of each file, by path.
  using Image = std::map<std::string, std::string>;

  SimulatedDisk();
  SimulatedDisk(const SimulatedDisk&) = delete;
  SimulatedDisk& operator=(const SimulatedDisk&) = delete;
  ~SimulatedDisk();

  /// Fails the open, read, write, truncation, sync or deletion after `successes` others, and perhaps all that follow.
  void fail_after(int successes, bool stays_broken);
  /// Lets the files grow by this much in all. The write that passes it is made in part.
  void leave_room(std::int64_t bytes);
  /// Ends either, and says whether any call had failed.
  bool mend();

  /// What a power cut might leave now. Of the sectors, truncations, creations and deletions that were not synced, it
  /// keeps a random share, and a file that grew has rubbish where it was not written.
  [[nodiscard]] Image after_power_cut(std::minstd_rand& random) const;
  /// Is called before each call that changes or syncs a file.
  std::function<void()> before_change;
  /// Syncs succeed, and make nothing durable.
  bool lies = false;

 private:
  /// With no bytes, it sets the file's size.
  struct Write {
    std::size_t at = 0;
    std::string bytes;
  };
  struct File {
    std::string synced;
    std::vector<Write> pending;
    std::int64_t size = 0;
  };
  struct Name {
    std::shared_ptr<File> now, synced;
  };
  struct Handle {
    const sqlite3_io_methods* real = nullptr;
    sqlite3_io_methods methods{};
    std::shared_ptr<File> file;
    /// SQLite syncs the folder with a new journal's first sync.
    bool syncs_folder = false;
  };

  static void apply(const Write& write, std::string& content);
  bool fails();
  bool change_fails();
  [[nodiscard]] std::int64_t used() const;
  void sync_folder();
  int open(const char* path, sqlite3_file* file, int flags, int* granted);
  int read(sqlite3_file* file, void* bytes, int size, std::int64_t at);
  int write(sqlite3_file* file, const void* bytes, int size, std::int64_t at);
  int truncate(sqlite3_file* file, std::int64_t size);
  int sync(sqlite3_file* file);
  int remove(const char* path, bool and_sync);

  static inline SimulatedDisk* self = nullptr;
  sqlite3_vfs* real_;
  sqlite3_vfs vfs_;
  std::mutex mutex_;
  std::map<std::string, Name> names_;
  std::map<sqlite3_file*, Handle> handles_;
  int successes_ = -1;
  bool stays_broken_ = false;
  bool failed_ = false;
  std::optional<std::int64_t> capacity_;
};

}  // namespace aunar::testing
