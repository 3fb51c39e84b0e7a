#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "document/import/subsequence.hpp"
#include "document/read/view.hpp"
#include "files/text/json_text.hpp"

// Which part of a file stands for which part of a document.

namespace aunar::detail {

/// The members of an object as it is written. Anything else has none.
struct Members {
  explicit Members(const Written& object);
  [[nodiscard]] Written find(const std::string& key) const;

  /// In the file's order.
  std::vector<std::string> keys;
  boost::unordered_flat_map<std::string, Written> values;
};

/// For each element of a list, its index in the file's array, if `array` is one.
[[nodiscard]] Matching match_list(std::span<Node* const> elements, const Written& array,
                                  std::span<const std::string> record_keys);

/// The side of a conflict that the file has. Failing that, the last of its type, or the last of all.
[[nodiscard]] const Occupant& side_in_file(const Occupants& sides, const Written& value);

/// Whether the file's value has all that was written inside something that was removed.
[[nodiscard]] bool has_remains_of(const Json& value, const Node& slot);

}  // namespace aunar::detail
