#pragma once

#include <aunar/sim/history.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aunar::sim {

/// What the simulator checks. Later releases may add laws.
enum class Law {
  commutativity,
  associativity,
  idempotence,
  bottom,
  inflation,
  delta,
  round_trip,
  difference,
  version,
  convergence,
  canonical_bytes,
  specification,
  no_exception,
};

/// A law's name, such as "round trip", and what it demands, in a sentence.
[[nodiscard]] std::string_view name_of(Law law) noexcept;
[[nodiscard]] std::string_view statement_of(Law law) noexcept;

/// Something that happened at one replica.
struct Step {
  Event::Kind kind = Event::Kind::edit;
  std::size_t replica = 0;
  /// Such as "add milk" or "receive state from A".
  std::string action;
  /// What the replica read after an edit or a delivery.
  std::string read;
  /// For a delivery or a loss, the step that the message came from.
  std::optional<std::size_t> origin;
  /// Whether it is part of the rest phase, which follows the history's events.
  bool at_rest = false;
};

/// A value that shows a law to be broken, such as "a ⊔ b" and what it reads as.
struct Evidence {
  std::string label;
  std::string value;
  /// Whether it is one of those that should have been equal.
  bool disagrees = false;
};

/// A broken law, with the history that breaks it.
struct Failure {
  Law law = Law::convergence;
  std::vector<Evidence> evidence;
  /// Shrunk, unless it was replayed. Its seed draws the original again, given the same options.
  History history;
  /// The number of events before shrinking.
  std::size_t original_events = 0;
  /// How many runs were made, this one included.
  std::size_t runs = 1;
  std::vector<Step> steps;
  /// The step at which the law broke, if it was at one.
  std::optional<std::size_t> culprit;

  /// The seed, the law, the evidence and each replica's steps.
  [[nodiscard]] std::string text() const;
  /// The same as one page that needs no other file, with the replicas' timelines and messages drawn.
  [[nodiscard]] std::string html() const;
};

}  // namespace aunar::sim
