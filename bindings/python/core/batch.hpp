#pragma once

#include <aunar/store/open_batch.hpp>

#include <memory>
#include <thread>

#include "module.hpp"

namespace aunar::bindings {

/// An open batch. The transactions and batches that begin in it share it, so it outlasts them, in whatever order
/// Python's blocks end. Letting go of it may wait, and call listeners.
class SharedBatch {
 public:
  /// The one that this thread began last, if any is open.
  [[nodiscard]] static std::shared_ptr<SharedBatch> innermost() noexcept { return latest().lock(); }

  [[nodiscard]] static std::shared_ptr<SharedBatch> begin(const Store& store) {
    // Only its own thread can let go of the store's locks.
    std::shared_ptr<SharedBatch> batch(new SharedBatch(store), [](const SharedBatch* ending) {
      if (ending->is_this_threads()) delete ending;
    });
    latest() = batch;
    return batch;
  }

  SharedBatch(const SharedBatch&) = delete;
  SharedBatch& operator=(const SharedBatch&) = delete;
  ~SharedBatch() { latest() = outer_; }

  [[nodiscard]] bool is_this_threads() const noexcept { return thread_ == std::this_thread::get_id(); }
  void commit() { open_.commit(); }

 private:
  explicit SharedBatch(const Store& store) : open_(store) {}

  static std::weak_ptr<SharedBatch>& latest() noexcept {
    thread_local std::weak_ptr<SharedBatch> batch;
    return batch;
  }

  std::shared_ptr<SharedBatch> outer_ = innermost();
  detail::OpenBatch open_;
  InUserCode mark_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace aunar::bindings
