#pragma once

#include <aunar/document/document.hpp>

namespace aunar::detail {

/// Walks all of a document that has no open change, and names the first invariant that does not hold. It is empty if
/// all do, as they must after any input. O(n log n).
[[nodiscard]] std::string_view broken_invariant(const Document& document);

}  // namespace aunar::detail
