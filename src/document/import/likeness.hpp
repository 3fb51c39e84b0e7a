#pragma once

#include <aunar/document/json.hpp>

#include "document/import/subsequence.hpp"

namespace aunar::detail {

/// Says which element of `new_array` each of `old_array` has become, so that a peer's edit stays with its record.
/// Equal elements match first, in order and then wherever they went. Then records that are alike, best first. Then
/// what stands at the same spot and has the same shape. Any other record stays unmatched: it is safer to report an edit
/// to a removed record than to put it in the wrong one. The result need not be in order.
[[nodiscard]] Matching match_elements(const Json& old_array, const Json& new_array);

}  // namespace aunar::detail
