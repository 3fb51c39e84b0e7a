#include "store/live/session.hpp"

#include <aunar/error.hpp>

#include "platform/fork_guard.hpp"
#include "store/at_exit.hpp"

namespace aunar::detail {

void Session::locked(FunctionRef<void()> work) {
  if (locked_by_this_thread()) return work();
  const AtExit deliver([&] { dispatcher_.deliver(); });
  const ForkGuard no_fork;
  const StateLock lock(mutex_);
  owner_ = std::this_thread::get_id();
  const AtExit release([&] { owner_ = std::thread::id(); });
  work();
}

void Session::transact(Intent intent, FunctionRef<void()> work) {
  locked([&] {
    if (intent == Intent::write && loans_ > 0) {
      throw Error(ErrorCode::misuse, "a store cannot be written to from inside one of its transactions or views");
    }
    if (in_transaction_) return run_nested(intent, work);
    bool committed = false;
    const AtExit finish([&] { end(committed); });
    file_.begin(intent);
    in_transaction_ = true;
    work();
    if (failed_) throw Error(ErrorCode::io, "nothing was committed, because a part of the batch had failed");
    file_.commit();
    committed = true;
    dispatcher_.post(if_committed_);
  });
}

void Session::run_nested(Intent intent, FunctionRef<void()> work) {
  if (intent == Intent::write && !file_.writing()) {
    throw Error(ErrorCode::misuse, "a store cannot be written to from inside a read of it");
  }
  const std::uint64_t writes = file_.writes();
  try {
    work();
  } catch (...) {
    failed_ = failed_ || file_.writes() != writes;
    throw;
  }
}

void Session::end(bool committed) noexcept {
  file_.roll_back();
  for (const auto& settle : at_end_) settle(committed);
  if (committed && !at_end_.empty()) {
    const std::lock_guard lock(commits_mutex_);
    ++commits_;
    committed_.notify_all();
  }
  at_end_.clear();
  if_committed_.clear();
  in_transaction_ = failed_ = false;
}

void Session::lend(FunctionRef<void()> work) {
  ++loans_;
  const AtExit give_back([&] { --loans_; });
  work();
}

std::uint64_t Session::commits() const {
  const std::lock_guard lock(commits_mutex_);
  return commits_;
}

void Session::wait_for_commit(std::uint64_t seen, std::chrono::milliseconds timeout) {
  std::unique_lock lock(commits_mutex_);
  committed_.wait_for(lock, timeout, [&] { return commits_ != seen; });
}

}  // namespace aunar::detail
