#pragma once

#include <aunar/document/delta.hpp>
#include <aunar/document/transaction.hpp>

#include "document/extract.hpp"

namespace aunar::detail {

/// A delta is flat until something is joined into it. From then on it is an indexed state.
struct DeltaBody {
  Facts facts;
  std::unique_ptr<State> indexed;
};

/// The way in to the private parts of the public types.
struct Access {
  /// A delta of what `fill(facts)` leaves.
  template <class Fill>
  static Delta make_delta(const Fill& fill) {
    Delta delta;
    delta.body_ = std::make_shared<DeltaBody>();
    fill(delta.body_->facts);
    if (delta.body_->facts.context.empty()) delta.body_ = nullptr;
    return delta;
  }

  /// Returns `use(facts)`.
  template <class Use>
  static auto with_facts(const Delta& delta, const Use& use) {
    if (delta.body_ && !delta.body_->indexed) return use(std::as_const(delta.body_->facts));
    Facts facts;
    if (delta.body_) extract_all(*delta.body_->indexed, facts);
    return use(std::as_const(facts));
  }

  static void run(FunctionRef<void(Transaction&)> edit, Editor& editor) {
    Transaction transaction(editor);
    edit(transaction);
  }

  static auto& snapshot(auto& token) noexcept { return token.snapshot_; }
  static auto parts(auto& cursor) noexcept { return std::tie(cursor.anchor_, cursor.element_, cursor.stick_); }
};

}  // namespace aunar::detail
