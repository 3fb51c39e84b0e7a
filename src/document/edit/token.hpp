#pragma once

#include <aunar/document/reading.hpp>

#include "document/edit/editor.hpp"

namespace aunar::detail {

[[nodiscard]] Token make_token(const State& state, std::string_view path);

/// The JSON that an update gave a token.
struct Saved {
  Json json;
  Syntax syntax = Syntax::plain;
};

/// Lets `edit` change a copy of what the token's read saw, at the slot that it read, and joins the result: just as if
/// a replica that has merged nothing since the read had made the edit.
///
/// With `saving`, the token then stands for that result, once the transaction is committed. `edit` is shown what was
/// last saved, if anything.
void edit_as_read(Editor& editor, const Token& token, FunctionRef<void(Editor&, Node&, const Saved*)> edit,
                  std::optional<Saved> saving = {});

}  // namespace aunar::detail
