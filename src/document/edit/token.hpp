#pragma once

#include <aunar/document/reading.hpp>

#include "document/edit/editor.hpp"

namespace aunar::detail {

[[nodiscard]] Token make_token(const State& state, std::string_view path);

/// Lets `edit` change a copy of what the token's read saw, at the slot that it read, and joins the result: just as if
/// a replica that has merged nothing since the read had made the edit.
void edit_as_read(Editor& editor, const Token& token, FunctionRef<void(Editor&, Node&)> edit);

}  // namespace aunar::detail
