#pragma once

#include <exception>
#include <functional>
#include <list>
#include <mutex>

#include "document/events/call_queue.hpp"

namespace aunar::detail {

/// How many `StateLock`s this thread is inside, of any store.
[[nodiscard]] inline int& state_locks_held() noexcept {
  thread_local int locks = 0;
  return locks;
}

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

/// Holds calls to listeners until the locks are let go. Any thread may use it.
using Dispatcher = CallQueue<Call, std::mutex>;

}  // namespace aunar::detail
