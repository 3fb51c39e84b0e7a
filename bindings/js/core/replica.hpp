#pragma once

#include "calls.hpp"
#include "store.hpp"

namespace aunar::bindings {

/// A document on its own, or one of a store, whose changes go to the store's log.
class Replica {
 public:
  static constexpr std::string_view noun = "document";

  explicit Replica(Document document) : own_(std::move(document)), document_(&*own_) {}
  Replica(std::shared_ptr<MemoryStore> store, std::string_view name)
      : store_(std::move(store)), name_(name), document_(&store_->document(name)) {}
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica() {
    if (store_) store_->release(name_);
  }

  [[nodiscard]] const Document& view() const noexcept { return *document_; }

  /// Returns the delta that `mutate` does.
  Delta change(FunctionRef<Delta(Document&)> mutate);
  /// One transaction, which builds a delta only for a store's log.
  void edit(FunctionRef<void(Transaction&)> edit, UndoStep step);
  bool merge(ByteView delta);
  /// Whether it is of a store that has written as this writer.
  [[nodiscard]] bool is_own(Writer writer) const;

  /// Runs the user's function, which JavaScript holds, with `tx`.
  void lend(Transaction& tx);
  /// Runs `edit` in the transaction that is lent, or else as one of its own.
  void join(FunctionRef<void(Transaction&)> edit);

 private:
  std::optional<Document> own_;
  std::shared_ptr<MemoryStore> store_;
  std::string name_;
  const Document* document_;
  Transaction* lent_ = nullptr;
};

using Doc = Held<Replica>;

}  // namespace aunar::bindings
