#pragma once

#include "document/state/state.hpp"
#include "files/track/sighting.hpp"

namespace aunar::detail {

/// The file that says what the document does, with as few bytes changed as may be. In a conflict it keeps its own
/// side. With no `text`, it is made from the document alone. O(size x the depth of lists).
[[nodiscard]] Sighting export_file(const State& state, std::optional<std::string_view> text,
                                   std::span<const std::string> record_keys);

}  // namespace aunar::detail
