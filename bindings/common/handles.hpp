#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "common/shapes.hpp"

namespace aunar::bindings {

/// Objects by numbers that are never used again, so that a closed handle is an error and not a dangling pointer.
/// Any thread may use it. Closing an object that a call is using takes effect when the call ends.
template <class T>
class Handles {
 public:
  /// `what` names a `T` in messages.
  explicit Handles(std::string_view what) : what_(what) {}

  [[nodiscard]] std::uint64_t add(std::shared_ptr<T> object) {
    const std::scoped_lock lock(mutex_);
    objects_.emplace(last_ + 1, std::move(object));
    return ++last_;
  }

  /// Throws `Error` (misuse) if it is closed.
  [[nodiscard]] std::shared_ptr<T> operator[](std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(id);
    if (found == objects_.end()) refuse_closed(what_);
    return found->second;
  }

  /// Does nothing if it is closed already.
  void close(std::uint64_t id) noexcept {
    std::unique_lock lock(mutex_);
    const auto entry = objects_.extract(id);
    lock.unlock();  // The object's destructor may wait for a thread that uses a handle.
  }

 private:
  std::string_view what_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::shared_ptr<T>> objects_;
  std::uint64_t last_ = 0;
};

}  // namespace aunar::bindings
