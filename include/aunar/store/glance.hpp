#pragma once

// What the command line needs to point a reader of one document at the others.

#include <aunar/store/store.hpp>

#include <string_view>

namespace aunar::detail {

struct Glance {
  /// Whether the document was ever written, and whether any other was.
  bool exists = false;
  bool has_others = false;
  bool evicted = false;
  /// It can miss conflicts that were not counted at their commit.
  bool others_conflict = false;
};

/// Its cost does not grow with the store, unless the document does not exist.
[[nodiscard]] Glance glance(const Store& store, std::string_view document);

}  // namespace aunar::detail
