#pragma once

#include <aunar/causal/context.hpp>
#include <aunar/codec/digest.hpp>
#include <aunar/document/json.hpp>

#include <memory>
#include <string_view>

namespace aunar {

namespace detail {
struct Access;
struct DeltaBody;
}  // namespace detail

/// A document's context. It identifies the state: replicas with equal versions hold equal states.
using Version = Context;

/// A state of a document, of any size: one transaction, a group of them, or all there is. This is the document's
/// lattice, so deltas join in any order, any number of times, alone or in groups. Copies are O(1).
class Delta {
 public:
  static constexpr std::string_view type_name = "document";

  /// The bottom, which changes nothing.
  Delta() = default;

  /// The state that every replica gets from this template, with the same facts. Replicas that each start from it
  /// can edit its lists before they ever meet. Throws `Error` as `Transaction::set` does.
  [[nodiscard]] static Delta from_template(Json json, Syntax syntax = Syntax::plain);

  /// O(log n) for each run of `other`, after a first join that indexes this one.
  /// Throws `Error` (diverged) if the two use one dot for different facts.
  void join(const Delta& other);

  /// What a replica at version `known` lacks of this. O(size).
  [[nodiscard]] Delta difference(const Version& known) const;
  /// The dots that it holds or removes. O(their ranges).
  [[nodiscard]] Version version() const;
  /// Covers the facts and the context, and does not depend on the format. O(size).
  [[nodiscard]] Digest digest() const;
  [[nodiscard]] bool empty() const noexcept { return body_ == nullptr; }
  /// O(size).
  bool operator==(const Delta& other) const;

  /// Canonical, versioned and checksummed: equal deltas give equal bytes. O(n log n) in its size.
  [[nodiscard]] Bytes encode() const;
  /// Checks everything, in O(size). Throws `Error`: damaged, newer_format, wrong_kind or limit.
  [[nodiscard]] static Delta decode(ByteView bytes, const Limits& limits = {});

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::DeltaBody> body_;
};

}  // namespace aunar
