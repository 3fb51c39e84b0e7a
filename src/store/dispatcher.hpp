#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace aunar::detail {

/// Locks a store's state. Users' code can run inside one, as a transaction does, but their listeners never do.
class StateLock {
 public:
  explicit StateLock(std::recursive_mutex& mutex) : lock_(mutex) { ++depth(); }
  StateLock(const StateLock&) = delete;
  StateLock& operator=(const StateLock&) = delete;
  ~StateLock() { --depth(); }

  /// Whether this thread is inside one, of any store.
  [[nodiscard]] static bool held() noexcept { return depth() > 0; }

 private:
  static int& depth() noexcept;

  std::lock_guard<std::recursive_mutex> lock_;
};

using Call = std::function<void()>;

/// Holds calls to listeners until the locks are let go, and then makes them in order, one at a time.
/// Any thread may use it.
class Dispatcher {
 public:
  explicit Dispatcher(std::function<void(std::exception_ptr)> on_error) : on_error_(std::move(on_error)) {}

  void post(Call call);
  [[nodiscard]] bool idle() const;
  /// Makes the calls that wait. If it is already doing so, on this thread or another, they are left to that.
  void deliver() noexcept;
  /// Tells the application of the exception that is being handled.
  void report() const noexcept;

 private:
  std::function<void(std::exception_ptr)> on_error_;
  mutable std::mutex mutex_;
  std::deque<Call> calls_;
  bool delivering_ = false;
};

}  // namespace aunar::detail
