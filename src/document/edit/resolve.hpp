#pragma once

#include "document/edit/editor.hpp"

namespace aunar::detail {

/// Throws `Error` (not_found) if there are none.
[[nodiscard]] Occupants remains_to_settle(const Node& slot, std::string_view path);
/// Gives each of a slot's containers a marker if it has none, and likewise all remains inside them.
void restore_containers(Editor& editor, Node& slot, const Occupants& containers);

}  // namespace aunar::detail
