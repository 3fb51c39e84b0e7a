#pragma once

#include <aunar/function_ref.hpp>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "store/file/store_file.hpp"
#include "store/live/dispatcher.hpp"

namespace aunar::detail {

/// Shares a store's file between threads: one transaction at a time, nested as deep as need be, and listeners called
/// when it is over.
class Session {
 public:
  Session(const std::filesystem::path& path, const StoreOptions& options, bool must_be_new)
      : file_(path, options, must_be_new), dispatcher_(options.on_error) {}

  /// Runs `work` alone among threads, and then calls the listeners that it concerned.
  void locked(FunctionRef<void()> work);
  /// Likewise, in a transaction: a new one, or this thread's present one. If `work` throws after it has written, the
  /// whole transaction fails, even if the exception is caught.
  void transact(Intent intent, FunctionRef<void()> work);
  /// Runs a user's code, which may read the store and not write to it. Needs the lock.
  void lend(FunctionRef<void()> work);
  [[nodiscard]] bool locked_by_this_thread() const noexcept { return owner_ == std::this_thread::get_id(); }

  /// Have something called, after the lock is let go. These need the lock.
  void post(Call call) { dispatcher_.post(std::move(call)); }
  void post_if_committed(Call call) { if_committed_.push_back(std::move(call)); }
  /// Has `settle` called under the lock when the present transaction ends, with whether it was committed.
  void at_end(std::function<void(bool)> settle) { at_end_.push_back(std::move(settle)); }

  /// Counts this process's commits of documents, and waits for the count to move.
  [[nodiscard]] std::uint64_t commits() const;
  void wait_for_commit(std::uint64_t seen, std::chrono::milliseconds timeout);

  /// Only its path and whether it is writable may be used without the lock.
  [[nodiscard]] StoreFile& file() noexcept { return file_; }

 private:
  void run_nested(Intent intent, FunctionRef<void()> work);
  void end(bool committed) noexcept;

  /// Not recursive, because the child of a fork could not unlock that.
  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
  StoreFile file_;
  bool in_transaction_ = false;
  bool failed_ = false;
  int loans_ = 0;
  std::list<Call> if_committed_;
  std::vector<std::function<void(bool)>> at_end_;
  Dispatcher dispatcher_;

  mutable std::mutex commits_mutex_;
  std::condition_variable committed_;
  std::uint64_t commits_ = 0;
};

}  // namespace aunar::detail
