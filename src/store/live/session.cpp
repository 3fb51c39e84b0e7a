#include "store/live/session.hpp"

#include <aunar/error.hpp>

namespace aunar::detail {

Session::Lock::Lock(Session& session) : session_(session) {
  if (session.locked_by_this_thread()) return;
  no_fork_.emplace();
  lock_.emplace(session.mutex_);
  session.owner_ = std::this_thread::get_id();
}

Session::Lock::~Lock() {
  if (!lock_) return;
  const auto let_go = [this] {
    session_.owner_ = std::thread::id();
    lock_.reset();
    no_fork_.reset();
  };
  try {
    session_.scrub();
    let_go();
  } catch (...) {
    let_go();
    session_.dispatcher_.report();
  }
  session_.dispatcher_.deliver();
}

Session::Scope::Scope(Session& session, Intent intent)
    : session_(session), lock_(session), nested_(session.in_transaction_) {
  if (intent == Intent::write && session.loans_ > 0) {
    throw Error(ErrorCode::misuse, "a store cannot be written to from inside one of its transactions or views");
  }
  if (nested_) {
    if (intent == Intent::write && !session.file_.writing()) {
      throw Error(ErrorCode::misuse, "a store cannot be written to from inside a read of it");
    }
    writes_before_ = session.file_.writes();
    return;
  }
  try {
    session.file_.begin(intent);
  } catch (...) {
    session.end(false);
    throw;
  }
  session.in_transaction_ = true;
}

Session::Scope::~Scope() {
  if (!nested_) {
    session_.end(committed_);
  } else if (!committed_ && session_.file_.writes() != writes_before_) {
    session_.failed_ = true;
  }
}

void Session::Scope::commit() {
  if (!nested_) {
    if (session_.failed_) throw Error(ErrorCode::io, "nothing was committed, because a part of the batch had failed");
    if (session_.file_.writing()) session_.scrubber_.look(session_.file_);
    session_.file_.commit();
    session_.dispatcher_.post(session_.if_committed_);
  }
  committed_ = true;
}

void Session::locked(FunctionRef<void()> work) {
  const Lock lock(*this);
  work();
}

void Session::transact(Intent intent, FunctionRef<void()> work) {
  Scope scope(*this, intent);
  work();
  scope.commit();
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

std::uint64_t Session::commits() const {
  const std::lock_guard lock(commits_mutex_);
  return commits_;
}

void Session::wait_for_commit(std::uint64_t seen, std::chrono::milliseconds timeout) {
  std::unique_lock lock(commits_mutex_);
  committed_.wait_for(lock, timeout, [&] { return commits_ != seen; });
}

}  // namespace aunar::detail
