#pragma once

#include <aunar/document/query.hpp>

#include "document/query/keys.hpp"

namespace aunar::detail {

/// The operators of one path. One value there must satisfy them all.
struct Condition {
  std::string path;
  /// What the value may be, sorted.
  std::optional<std::vector<Key>> among;
  /// The keys from `low` on, and before `high`.
  Key low;
  Key high = "\xff";
  /// What no value there may be.
  std::optional<Key> unlike;
  bool needs_value = false;
  bool needs_absence = false;
  KeyDepth depth = KeyDepth::class_only;

  [[nodiscard]] bool holds(const Node& root) const;
};

/// All of its conditions hold, and one clause of each of its choices.
struct Filter::Clause {
  std::vector<Condition> conditions;
  std::vector<std::vector<Clause>> choices;

  [[nodiscard]] bool holds(const Node& root) const;
};

}  // namespace aunar::detail
