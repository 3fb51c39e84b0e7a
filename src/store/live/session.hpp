#pragma once

#include <aunar/function_ref.hpp>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "platform/fork_guard.hpp"
#include "store/live/dispatcher.hpp"
#include "store/live/scrub.hpp"

namespace aunar::detail {

/// Counts itself while it lives.
class Loan {
 public:
  explicit Loan(int& loans) noexcept : loans_(&++loans) {}
  Loan(Loan&& other) noexcept : loans_(std::exchange(other.loans_, nullptr)) {}
  Loan& operator=(Loan&&) = delete;
  ~Loan() {
    if (loans_ != nullptr) --*loans_;
  }

 private:
  int* loans_;
};

/// Shares a store's file between threads: one transaction at a time, nested as deep as need be, and listeners called
/// when it is over.
class Session {
 public:
  Session(const std::filesystem::path& path, const StoreOptions& options, bool must_be_new)
      : file_(path, options, must_be_new), dispatcher_(options.on_error) {}

  /// Has the session alone among threads while it lives, and then calls the listeners that were concerned.
  class Lock {
   public:
    explicit Lock(Session& session);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    Session& session_;
    /// Both are empty if this thread had the session already.
    std::optional<ForkGuard> no_fork_;
    std::optional<StateLock<std::mutex>> lock_;
  };

  /// Likewise, in a transaction: a new one, or this thread's present one. If it ends with no `commit` after it has
  /// written, the whole transaction fails.
  class Scope {
   public:
    Scope(Session& session, Intent intent);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
    void commit();

   private:
    Session& session_;
    Lock lock_;
    bool nested_;
    bool committed_ = false;
    std::uint64_t writes_before_ = 0;
  };

  /// While it lives a user's code runs, which may read the store and not write to it. Needs the lock.
  [[nodiscard]] Loan lend() noexcept { return Loan(loans_); }

  /// These run `work` in a `Lock` and in a `Scope`.
  void locked(FunctionRef<void()> work);
  void transact(Intent intent, FunctionRef<void()> work);
  [[nodiscard]] bool locked_by_this_thread() const noexcept { return owner_ == std::this_thread::get_id(); }

  /// Does the scrub that a commit has left owing, which letting go of the lock does otherwise. It needs the lock, and
  /// no transaction.
  void scrub() { scrubber_.run_if_owed(file_); }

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
  void end(bool committed) noexcept;

  /// Not recursive, because the child of a fork could not unlock that.
  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
  StoreFile file_;
  Scrubber scrubber_;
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
