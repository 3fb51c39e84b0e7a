#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/error.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace aunar::detail {

/// The waits between attempts at a request, which another thread can cut short for good.
class Pause {
 public:
  /// Waits for between half of `time` and all of it, so that clients do not come back together.
  /// Throws `Error` once interrupted.
  void about(std::chrono::milliseconds time) {
    const auto jitter = random_writer() % static_cast<std::uint64_t>(time.count() / 2 + 1);
    std::unique_lock lock(mutex_);
    if (wake_.wait_for(lock, time - std::chrono::milliseconds(jitter), [this] { return interrupted(); })) {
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
