#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Bytes are written as base64 strings, and control characters always as escapes.

namespace aunar::cli {

/// Prints a result: indented and coloured on a terminal, else on one line.
void print_json(const nlohmann::json& json);

/// Prints what `to_json_text` gave, as `print_json` would print that value to a file.
void print_json_line(std::string_view line);

/// JSON on one line, with no line break after it. It is coloured if standard output is.
[[nodiscard]] std::string json_line(const nlohmann::json& json);
/// With no colour, and on one line unless it is `indented`.
[[nodiscard]] std::string plain_json(const nlohmann::json& json, bool indented = false);

}  // namespace aunar::cli
