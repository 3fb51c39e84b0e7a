#pragma once

#include <thread>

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
    if (open_ && thread_ == std::this_thread::get_id()) {
      --InUserCode::depth;
    } else if (open_ && waits_) {
      std::ignore = open_.release();  // Only its own thread can let go of the store's locks.
    }
    open_.reset();
    document_.reset();
  }

  void enter() {
    if (entered()) throw Error(ErrorCode::misuse, "a transaction can be entered only once");
    thread_ = std::this_thread::get_id();
    const Waiting waiting(waits_);
    std::shared_ptr<AnyDocument> document = std::move(document_);
    open_ = document->use([&](auto& held) { return detail::begin_transaction(held, step_); });
    document_ = std::move(document);
    ++InUserCode::depth;
  }

  void exit(bool abandon) {
    std::ignore = tx();
    --InUserCode::depth;
    const Waiting waiting(waits_);
    // These two are let go without the GIL.
    const std::shared_ptr<AnyDocument> document = std::move(document_);
    const std::unique_ptr<detail::OpenTransaction> open = std::move(open_);
    if (abandon) return;
    open->prepare();
    delta_ = open->commit();
  }

  [[nodiscard]] Transaction& tx() const {
    if (!entered()) throw Error(ErrorCode::misuse, "a transaction is for a `with` block");
    if (thread_ != std::this_thread::get_id())
      throw Error(ErrorCode::misuse, "a transaction must be used and ended on the thread that began it");
    if (!open_) refuse_closed("transaction");
    return open_->transaction();
  }

  [[nodiscard]] py::bytes delta() const {
    if (!delta_) throw Error(ErrorCode::misuse, "a transaction has a delta only once its block has ended well");
    return python_of(ByteView(delta_->encode()));
  }

 private:
  [[nodiscard]] bool entered() const noexcept { return thread_ != std::thread::id(); }

  std::shared_ptr<AnyDocument> document_;
  bool waits_;
  UndoStep step_;
  std::thread::id thread_;
  std::unique_ptr<detail::OpenTransaction> open_;
  std::optional<Delta> delta_;
};

}  // namespace aunar::bindings
