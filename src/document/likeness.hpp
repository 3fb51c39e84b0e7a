#pragma once

#include <aunar/document/json.hpp>

#include "document/subsequence.hpp"

namespace aunar::detail {

/// Says which element of `new_array` each of `old_array` has become, so that a peer's edit stays with its record.
/// Equal elements match first, in order and then wherever they went. Then records that are alike, best first. Then
/// plain values that stand at the same spot. A record that is like no other stays unmatched: it is safer to report an
/// edit to a removed record than to put it in the wrong one. The result need not be in order.
[[nodiscard]] Matching match_elements(const Json& old_array, const Json& new_array);

}  // namespace aunar::detail
