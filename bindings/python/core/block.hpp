#pragma once

#include <thread>

#include "fiber.hpp"
#include "module.hpp"

namespace aunar::bindings {

/// One `with` block: its transaction while it is open, and its delta afterwards.
class Block {
 public:
  Block(std::shared_ptr<AnyDocument> document, UndoStep step) noexcept
      : document_(std::move(document)), waits_(document_->stored()), step_(step) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    const Waiting waiting(waits_ && document_);
    document_.reset();
    if (tx_ == nullptr || thread_ != std::this_thread::get_id()) return;
    abandoned_ = true;
    try {
      finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it has changed nothing, and there is nobody to tell.
    }
  }

  void enter() {
    if (!document_) throw Error(ErrorCode::misuse, "a transaction can be entered only once");
    thread_ = std::this_thread::get_id();
    fiber_ = Fiber::lease();
    // The job takes the document, so that it is let go without the GIL.
    std::function<void()> job = [this, document = std::move(document_)] { run(*document); };
    const Waiting waiting(waits_);
    fiber_->start(std::move(job));
    ++InUserCode::depth;
  }

  void exit(bool abandon) {
    std::ignore = tx();
    abandoned_ = abandon;
    const Waiting waiting(waits_);
    finish();
  }

  [[nodiscard]] Transaction& tx() const {
    if (document_) throw Error(ErrorCode::misuse, "a transaction is for a `with` block");
    if (thread_ != std::this_thread::get_id())
      throw Error(ErrorCode::misuse, "a transaction must be used and ended on the thread that began it");
    if (tx_ == nullptr) refuse_closed("transaction");
    return *tx_;
  }

  [[nodiscard]] py::bytes delta() const {
    if (!delta_) throw Error(ErrorCode::misuse, "a transaction has a delta only once its block has ended well");
    return python_of(ByteView(delta_->encode()));
  }

 private:
  struct Abandoned {};

  void run(AnyDocument& document) {
    const auto wait_for_block = [&](Transaction& tx) {
      tx_ = &tx;
      fiber_->pause();
      if (abandoned_) throw Abandoned();
    };
    try {
      delta_ = document.use([&](auto& held) { return held.change(wait_for_block, step_); });
    } catch (const Abandoned&) {
      delta_.reset();
    }
  }

  void finish() {
    --InUserCode::depth;
    tx_ = nullptr;
    const Fiber::Lease fiber = std::move(fiber_);
    fiber->resume();
  }

  std::shared_ptr<AnyDocument> document_;
  bool waits_;
  bool abandoned_ = false;
  UndoStep step_;
  std::thread::id thread_;
  Fiber::Lease fiber_;
  Transaction* tx_ = nullptr;
  std::optional<Delta> delta_;
};

}  // namespace aunar::bindings
