#pragma once

#include <aunar/store/stored_document.hpp>

#include <utility>
#include <variant>

namespace aunar::bindings {

/// A document in memory or in a store, which other languages see as one type.
class AnyDocument {
 public:
  explicit AnyDocument(Document document) : held_(std::move(document)) {}
  explicit AnyDocument(StoredDocument document) : held_(std::move(document)) {}

  [[nodiscard]] bool stored() const noexcept { return std::holds_alternative<StoredDocument>(held_); }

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
  std::variant<Document, StoredDocument> held_;
};

}  // namespace aunar::bindings
