#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace aunar {

/// Chooses documents by name. Left empty, it chooses all of them.
struct Selection {
  /// If there are any, only these.
  std::vector<std::string> names;
  /// Only names that start with this.
  std::string prefix;

  [[nodiscard]] bool contains(std::string_view name) const {
    return name.starts_with(prefix) && (names.empty() || std::ranges::find(names, name) != names.end());
  }
  bool operator==(const Selection&) const = default;
};

}  // namespace aunar
