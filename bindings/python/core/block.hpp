#pragma once

#include <thread>
#include <vector>

#include "batch.hpp"
#include "module.hpp"

namespace aunar::bindings {

enum class Gives : bool { no_delta, delta };

/// One `with` block: its transaction while it is open, and its delta afterwards.
class Block {
 public:
  Block(std::shared_ptr<AnyDocument> document, UndoStep step, Gives gives) noexcept
      : document_(std::move(document)), waits_(document_->stored()), step_(step), gives_(gives) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (open_) std::erase(open_blocks(), this);
    const Waiting waiting(waits_ && document_);
    if (open_ && thread_ == std::this_thread::get_id()) {
      --InUserCode::depth;
    } else if (open_ && waits_) {
      std::ignore = open_.release();  // Only its own thread can let go of the store's locks.
    }
    open_.reset();
    document_.reset();
    batch_.reset();
  }

  /// The transaction that this thread has open on `document`, if any.
  [[nodiscard]] static Transaction* open_on(const AnyDocument& document) noexcept {
    for (const Block* const block : open_blocks()) {
      if (block->thread_ == std::this_thread::get_id() && block->document_->same_as(document))
        return &block->open_->transaction();
    }
    return nullptr;
  }

  void enter() {
    if (entered()) throw Error(ErrorCode::misuse, "a transaction can be entered only once");
    thread_ = std::this_thread::get_id();
    begin();
    ++InUserCode::depth;
    open_blocks().push_back(this);
  }

  void exit(bool abandon) {
    std::ignore = tx();
    --InUserCode::depth;
    std::erase(open_blocks(), this);
    const Waiting waiting(waits_);
    // These are let go without the GIL.
    const std::shared_ptr<SharedBatch> batch = std::move(batch_);
    const std::shared_ptr<AnyDocument> document = std::move(document_);
    const std::unique_ptr<detail::OpenTransaction> open = std::move(open_);
    if (abandon) return;
    open->prepare();
    Delta delta = open->commit();
    if (gives_ == Gives::delta) delta_ = std::move(delta);
  }

  [[nodiscard]] Transaction& tx() const {
    if (!entered()) throw Error(ErrorCode::misuse, "a transaction is for a `with` block");
    if (thread_ != std::this_thread::get_id())
      throw Error(ErrorCode::misuse, "a transaction must be used and ended on the thread that began it");
    if (!open_) refuse_closed("transaction");
    return open_->transaction();
  }

  [[nodiscard]] py::bytes delta() const {
    if (gives_ == Gives::no_delta) throw Error(ErrorCode::misuse, "`edit` gives no delta: use `change`");
    if (!delta_) throw Error(ErrorCode::misuse, "a transaction has a delta only once its block has ended well");
    return python_of(ByteView(delta_->encode()));
  }

 private:
  /// Those of all threads. The GIL guards it, and it outlasts the interpreter's last objects.
  static std::vector<const Block*>& open_blocks() {
    static auto* const all = new std::vector<const Block*>();
    return *all;
  }

  void begin() {
    const Waiting waiting(waits_);
    std::shared_ptr<AnyDocument> document = std::move(document_);
    open_ = gives_ == Gives::delta ? document->use([&](auto& held) { return detail::begin_transaction(held, step_); })
                                   : document->begin_edit(step_);
    document_ = std::move(document);
    if (waits_) batch_ = SharedBatch::innermost();
  }

  [[nodiscard]] bool entered() const noexcept { return thread_ != std::thread::id(); }

  std::shared_ptr<AnyDocument> document_;
  bool waits_;
  UndoStep step_;
  Gives gives_;
  std::thread::id thread_;
  std::shared_ptr<SharedBatch> batch_;
  std::unique_ptr<detail::OpenTransaction> open_;
  std::optional<Delta> delta_;
};

}  // namespace aunar::bindings
