#pragma once

#include <aunar/document/document.hpp>

#include <memory>

namespace aunar::detail {

/// `change` in three steps, for a language whose transaction is a block and not a function. It is rolled back if it is
/// destroyed before `commit`. It belongs to the thread that began it, and its document must outlive it.
class OpenTransaction {
 public:
  OpenTransaction() = default;
  OpenTransaction(const OpenTransaction&) = delete;
  OpenTransaction& operator=(const OpenTransaction&) = delete;
  virtual ~OpenTransaction() = default;

  [[nodiscard]] virtual Transaction& transaction() noexcept = 0;
  /// Ends the edits, and does all that can fail in memory. The delta is empty if nothing has changed.
  virtual const Delta& prepare() = 0;
  /// After `prepare`: makes the change last, and calls the listeners. Only a store's can throw.
  virtual Delta commit() = 0;
};

[[nodiscard]] std::unique_ptr<OpenTransaction> begin_transaction(Document& document, UndoStep step);
/// Likewise for `edit`. Its deltas are empty.
[[nodiscard]] std::unique_ptr<OpenTransaction> begin_edit(Document& document, UndoStep step);

}  // namespace aunar::detail
