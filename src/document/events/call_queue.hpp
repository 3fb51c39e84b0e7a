#pragma once

#include <exception>
#include <functional>
#include <list>
#include <utility>

namespace aunar::detail {

/// For a queue that one thread uses.
struct NoMutex {
  void lock() noexcept {}
  void unlock() noexcept {}
};

/// Holds calls to listeners until it is safe to make them, and then makes them in order, one at a time.
template <class Call, class Mutex = NoMutex>
class CallQueue {
 public:
  using ErrorHandler = std::function<void(std::exception_ptr)>;

  explicit CallQueue(ErrorHandler handler = {}) noexcept : on_error_(std::move(handler)) {}
  void on_error(ErrorHandler handler) noexcept { on_error_ = std::move(handler); }

  void post(Call call) {
    std::list<Call> one;
    one.push_back(std::move(call));
    post(one);
  }

  /// Takes all of `calls`, which needs no memory.
  void post(std::list<Call>& calls) noexcept {
    mutex_.lock();
    calls_.splice(calls_.end(), calls);
    mutex_.unlock();
  }

  [[nodiscard]] bool idle() const noexcept {
    mutex_.lock();
    const bool none = calls_.empty();
    mutex_.unlock();
    return none;
  }

  /// Makes the calls that wait. If it is already doing so, on this thread or another, they are left to that.
  void deliver() noexcept {
    mutex_.lock();
    if (!std::exchange(delivering_, true)) {
      while (!calls_.empty()) make_first_call();
      delivering_ = false;
    }
    mutex_.unlock();
  }

  /// Tells the application of the exception that is being handled.
  void report() const noexcept {
    if (on_error_) on_error_(std::current_exception());
  }

 private:
  void make_first_call() noexcept {
    std::list<Call> first;
    first.splice(first.end(), calls_, calls_.begin());
    mutex_.unlock();
    try {
      first.front()();
    } catch (...) {
      report();
    }
    first.clear();  // It may hold the last reference to something that uses this queue as it goes.
    mutex_.lock();
  }

  ErrorHandler on_error_;
  mutable Mutex mutex_;
  std::list<Call> calls_;
  bool delivering_ = false;
};

}  // namespace aunar::detail
