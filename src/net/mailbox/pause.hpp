#pragma once

#include <aunar/error.hpp>
#include <aunar/sync/link_machine.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace aunar::detail {

/// The waits between attempts at a request, which another thread can cut short for good.
class Pause {
 public:
  /// Waits for `time`, jittered. Throws `Error` once interrupted.
  void about(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    if (wake_.wait_for(lock, jittered(time), [this] { return interrupted(); })) {
      throw Error(ErrorCode::io, "the sync was stopped");
    }
  }

  void interrupt() noexcept {
    const std::scoped_lock lock(mutex_);
    interrupted_ = true;
    wake_.notify_all();
  }
  [[nodiscard]] bool interrupted() const noexcept { return interrupted_; }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace aunar::detail
