#pragma once

#include <aunar/document/delta.hpp>

#include <string_view>

// What the command line needs to take a large file with no `Json` made on the way.

namespace aunar::detail {

/// True only if `parse_json` would neither refuse this nor warn of it, and no key in it is `$conflict`. O(text).
[[nodiscard]] bool is_ordinary_json(std::string_view text);

/// `Delta::from_template(parse_json(text), syntax)`. It frees the text as soon as it can.
[[nodiscard]] Delta template_from_text(std::string text, Syntax syntax);

}  // namespace aunar::detail
