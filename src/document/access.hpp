#pragma once

#include <aunar/document/delta.hpp>
#include <aunar/document/transaction.hpp>

#include "document/format/extract.hpp"

namespace aunar::detail {

/// A delta is flat until something is joined into it. From then on it is an indexed state. A large first write is
/// held encoded, with only its context flat: it is mostly on its way to a disk, and would be five times the size.
struct DeltaBody {
  DeltaBody() noexcept {}  // NOLINT(modernize-use-equals-default): that would first fill it with zeros.

  Facts facts;
  Bytes encoded;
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

  /// The delta of the open change that a state began with.
  static Delta make_first_delta(const State& state, const Ranges& context) {
    constexpr std::size_t most_nodes_flat = 1 << 16;
    if (state.changed_nodes() <= most_nodes_flat) {
      return make_delta([&](Facts& facts) { extract_all(state, context, facts); });
    }
    Delta delta = make_delta([&](Facts& facts) { facts.context = context; });
    delta.body_->encoded = encode_all(state, context);
    return delta;
  }

  /// The bytes of a delta that is held encoded, and otherwise none.
  static ByteView encoded(const Delta& delta) noexcept { return delta.body_ ? delta.body_->encoded : ByteView(); }

  /// Returns `use(facts)`.
  template <class Use>
  static auto with_facts(const Delta& delta, const Use& use) {
    const DeltaBody* const body = delta.body_.get();
    if (body != nullptr && !body->indexed && body->encoded.empty()) return use(body->facts);
    Facts facts;
    if (body != nullptr) body->indexed ? extract_all(*body->indexed, facts) : facts.decode(body->encoded, {SIZE_MAX});
    return use(std::as_const(facts));
  }

  static Transaction transaction(Editor& editor) noexcept { return Transaction(editor); }

  static auto& editor(auto& transaction) noexcept { return transaction.editor_; }
  static auto& replica(auto& document) noexcept { return *document.replica_; }
  static auto& snapshot(auto& token) noexcept { return token.snapshot_; }
  static auto parts(auto& cursor) noexcept {
    return std::tie(cursor.anchor_, cursor.element_, cursor.parent_, cursor.stick_);
  }
};

}  // namespace aunar::detail
