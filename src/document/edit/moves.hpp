#pragma once

#include "document/edit/editor.hpp"

// The moves of `Transaction`, for elements of lists and nodes of trees alike. Each throws `Error` as it says.

namespace aunar::detail {

[[nodiscard]] Node& element_to_move(Editor& editor, std::string_view path);
/// Moves it to a list of its own tree, or within its own list, so that its index is `to`. `path` is for messages.
void move_element(Editor& editor, Node& element, Node& list, std::size_t to, std::string_view path);
void move_to_path(Editor& editor, Node& element, std::string_view path, std::string_view to);

/// Settles a node's `moved` conflict for one of its parents, and says whether it had one.
bool settle_move(Editor& editor, Node& slot, std::size_t side, std::string_view path);
/// Throws `Error` (invalid_input) unless the element at `path` may move to `list`, which is at `to` or is null.
void check_same_list(const Node& element, const Node* list, std::string_view path, std::string_view to);

}  // namespace aunar::detail
