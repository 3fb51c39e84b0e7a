#pragma once

#include <aunar/store/store.hpp>

#include <utility>
#include <variant>

namespace aunar::bindings {

/// A document in memory or in a store, which other languages see as one type.
class AnyDocument {
 public:
  explicit AnyDocument(Document document) : held_(std::move(document)) {}
  AnyDocument(const Store& store, std::string_view name) : held_(store.document(name)), store_(&store) {}

  [[nodiscard]] bool stored() const noexcept { return std::holds_alternative<StoredDocument>(held_); }

  /// Whether both stand for one document.
  [[nodiscard]] bool same_as(const AnyDocument& other) const {
    return this == &other || (store_ != nullptr && store_ == other.store_ && name() == other.name());
  }

  /// These build a delta only for a store.
  void edit(FunctionRef<void(Transaction&)> edit) {
    stored() ? void(std::get<StoredDocument>(held_).change(edit)) : std::get<Document>(held_).edit(edit);
  }
  [[nodiscard]] std::unique_ptr<detail::OpenTransaction> begin_edit(UndoStep step) {
    return stored() ? detail::begin_transaction(std::get<StoredDocument>(held_), step)
                    : detail::begin_edit(std::get<Document>(held_), step);
  }

  /// For the calls that both kinds have.
  template <class Call>
  auto use(Call&& call) {
    return std::visit(std::forward<Call>(call), held_);
  }

  /// For every read of `Document`.
  template <class Read>
  auto view(Read&& read) const {
    return stored() ? std::get<StoredDocument>(held_).view(read) : read(std::get<Document>(held_));
  }

 private:
  [[nodiscard]] const std::string& name() const { return std::get<StoredDocument>(held_).name(); }

  std::variant<Document, StoredDocument> held_;
  /// It is only compared.
  const Store* store_ = nullptr;
};

}  // namespace aunar::bindings
