#pragma once

#include "document/edit/editor.hpp"

// The ways in which an edit gets from its path to its slot.

namespace aunar::detail {

/// A slot that is there already, shown or hidden. Throws `Error` (not_found).
Node& existing_slot(Editor& editor, std::string_view path);
/// A new element of a list, where the path's last token says.
Node& inserted_slot(Editor& editor, std::string_view path);
/// Runs `edit` atomically on the slot. If that changes nothing, neither does getting there.
void edit_unless_same(Editor& editor, std::string_view path, FunctionRef<void(Node&)> edit);

}  // namespace aunar::detail
