#pragma once

#include <exception>
#include <functional>
#include <list>
#include <mutex>

namespace aunar::detail {

/// How many `StateLock`s this thread is inside, of any store.
[[nodiscard]] int& state_locks_held() noexcept;

/// Locks a store's state. Users' code can run inside one, as a transaction does, but their listeners never do.
template <class Mutex>
class StateLock {
 public:
  explicit StateLock(Mutex& mutex) : lock_(mutex) { ++state_locks_held(); }
  StateLock(const StateLock&) = delete;
  StateLock& operator=(const StateLock&) = delete;
  ~StateLock() { --state_locks_held(); }

 private:
  std::lock_guard<Mutex> lock_;
};

using Call = std::function<void()>;

/// Holds calls to listeners until the locks are let go, and then makes them in order, one at a time.
/// Any thread may use it.
class Dispatcher {
 public:
  explicit Dispatcher(std::function<void(std::exception_ptr)> on_error) : on_error_(std::move(on_error)) {}

  void post(Call call);
  /// Takes all of `calls`, which needs no memory.
  void post(std::list<Call>& calls) noexcept;
  [[nodiscard]] bool idle() const;
  /// Makes the calls that wait. If it is already doing so, on this thread or another, they are left to that.
  void deliver() noexcept;
  /// Tells the application of the exception that is being handled.
  void report() const noexcept;

 private:
  std::function<void(std::exception_ptr)> on_error_;
  mutable std::mutex mutex_;
  std::list<Call> calls_;
  bool delivering_ = false;
};

}  // namespace aunar::detail
