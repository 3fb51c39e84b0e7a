#pragma once

#include "sync/peer/wire.hpp"

#include <aunar/sync/name_set.hpp>

namespace aunar::detail {

/// Throws `Error` (denied).
[[noreturn]] void deny(std::string_view what, std::string_view document);

/// What the two greetings of a session settle, and the selections that follow them.
class Terms {
 public:
  /// Throws `Error` (denied) if the peer selects what `grant` keeps from it.
  Terms(NameSet own, Grant grant, wire::Greeting peer);

  [[nodiscard]] const wire::Greeting& peer() const noexcept { return peer_; }
  /// Whether both sides have a capability.
  [[nodiscard]] bool can(wire::Capability capability) const noexcept { return (peer_.capabilities & capability) != 0; }
  [[nodiscard]] bool peer_knows(std::string_view document) const { return document.starts_with(peer_.grant.prefix); }
  [[nodiscard]] bool peer_accepts(std::string_view document) const { return peer_.grant.write && peer_knows(document); }

  /// Changes this side's selection, and returns the message that says so.
  [[nodiscard]] wire::Select select(NameSet own);
  /// Changes the peer's, at the cost of the message. Throws `Error`: denied or limit.
  void take(const wire::Select& select);
  [[nodiscard]] const NameSet& own() const noexcept { return own_; }
  [[nodiscard]] Selection peers_selection() const;
  /// Whether the peer may speak of a document. What it sent before it learnt of a change may still be on its way.
  [[nodiscard]] bool admits(std::string_view document) const;
  /// What the peer may be told the names of.
  [[nodiscard]] NameSet listed(const std::string& prefix) const;

  /// Whether a selection has changed since `settle`, as of which the calls below answer.
  [[nodiscard]] bool unsettled() const noexcept { return unsettled_; }
  void settle();
  [[nodiscard]] AckKey key() const noexcept { return key_; }
  /// The documents that both sides select and the peer may read.
  [[nodiscard]] const NameSet& shared() const noexcept { return shared_; }
  [[nodiscard]] bool shares(std::string_view document) const { return shared_.contains(document); }
  /// Those of them that an ask is about: all but the names beside a prefix. It is nothing if there is none.
  [[nodiscard]] const std::optional<Selection>& compared() const noexcept { return compared_; }

 private:
  void expect_granted(const std::optional<std::string>& prefix, const std::vector<std::string>& names) const;

  wire::Greeting peer_;
  Grant grant_;
  NameSet own_;
  NameSet theirs_;
  std::size_t their_bytes_ = 0;
  /// At least all that `own_` has been.
  NameSet ever_own_;
  bool peer_has_reselected_ = false;

  bool unsettled_ = false;
  NameSet shared_;
  std::optional<Selection> compared_;
  AckKey key_;
};

/// Makes `set` hold `more` too. If both have a prefix, it takes the start that those share.
void widen(NameSet& set, const NameSet& more);
/// The message that turns one selection into another.
[[nodiscard]] wire::Select change_between(const NameSet& before, const NameSet& after);

}  // namespace aunar::detail
