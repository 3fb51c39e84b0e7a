#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace aunar {

/// A document's name is UTF-8 with no NUL, and has from one to this many bytes.
inline constexpr std::size_t max_name_bytes = 1024;

namespace detail {
/// Throws `Error` (invalid_input) for any other name.
void check_document_name(std::string_view name);
}  // namespace detail

/// Chooses documents by name. Left empty, it chooses all of them.
struct Selection {
  /// If there are any, only these.
  std::vector<std::string> documents;
  /// Only names that start with this.
  std::string prefix;

  [[nodiscard]] bool contains(std::string_view name) const {
    return name.starts_with(prefix) && (documents.empty() || std::ranges::find(documents, name) != documents.end());
  }
  bool operator==(const Selection&) const = default;
};

}  // namespace aunar
