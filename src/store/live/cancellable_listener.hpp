#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "store/at_exit.hpp"
#include "store/live/dispatcher.hpp"

namespace aunar::detail {

/// A listener that any thread may cancel.
template <class News>
class CancellableListener {
 public:
  explicit CancellableListener(std::function<void(const News&)> listener) : listener_(std::move(listener)) {}

  void call(const News& news) {
    const std::lock_guard lock(calling_);
    if (!active_) return;
    in_call_ = true;
    const AtExit finish([this] {
      in_call_ = false;
      if (!active_) listener_ = nullptr;
    });
    listener_(news);
  }

  void cancel() noexcept {
    active_ = false;
    // A call that is running may be waiting for the very lock that this thread holds.
    if (state_locks_held() > 0) return;
    const std::lock_guard lock(calling_);
    if (!in_call_) listener_ = nullptr;
  }

  [[nodiscard]] bool active() const noexcept { return active_; }

 private:
  std::atomic<bool> active_ = true;
  std::recursive_mutex calling_;
  bool in_call_ = false;
  std::function<void(const News&)> listener_;
};

}  // namespace aunar::detail
