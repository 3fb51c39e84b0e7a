#pragma once

#include "document/edit/editor.hpp"

// The ways in which an edit gets from its path to its slot.

namespace aunar::detail {

/// A slot that is there already, shown or hidden. Throws `Error` (not_found).
Node& existing_slot(Editor& editor, std::string_view path);
/// The container at a path, created if nothing shows there.
Node& open_container(Editor& editor, std::string_view path, Tag container);
/// Empties a slot, for a value.
Node& vacated(Editor& editor, Node& slot);
/// A new element of the list at `path`. Throws `Error` (invalid_input) for an index past its end.
Node& inserted_element(Editor& editor, Node& list, std::size_t index, std::string_view path);
/// The same, where the path's last token says.
Node& inserted_slot(Editor& editor, std::string_view path);
/// The items before a position of a text. Throws `Error` (invalid_input) if there is no such position.
[[nodiscard]] std::size_t text_index(const Places& text, std::size_t offset, Unit unit, std::string_view path);
/// `Transaction::splice`, for the text at `path` and well-formed characters.
void splice_text(Editor& editor, Node& text, std::size_t at, std::size_t deleted, std::string_view inserted, Unit unit,
                 std::string_view path);
/// The text at a path, or null if the range is empty. It checks the range, and turns it into items.
Node* text_to_mark(Editor& editor, std::string_view path, std::size_t& from, std::size_t& to, Unit unit);
/// Runs `edit` atomically on the slot. If that changes nothing, neither does getting there.
void edit_unless_same(Editor& editor, std::string_view path, FunctionRef<void(Node&)> edit);

}  // namespace aunar::detail
