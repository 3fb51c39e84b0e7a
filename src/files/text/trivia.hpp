#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "document/json/json_index.hpp"

// What stands between the tokens of a JSON file, and means nothing to a program: blanks, comments and trailing commas.

namespace aunar::detail {

/// The end of the comment that starts at `at`, or `at` if none does. A line's end is no part of a comment.
[[nodiscard]] std::size_t skip_comment(std::string_view text, std::size_t at) noexcept;
/// Past all blanks and comments.
[[nodiscard]] std::size_t skip_trivia(std::string_view text, std::size_t at) noexcept;

/// The text with spaces for its comments and trailing commas, so that all else keeps its place.
[[nodiscard]] std::string strict_json(std::string_view text);
/// The words of all its comments, joined.
[[nodiscard]] std::string comments_in(std::string_view text);

[[nodiscard]] inline bool has_line_end(std::string_view text) noexcept {
  return std::ranges::any_of(text, [](char c) { return c == '\n' || c == '\r'; });
}
/// What follows the last line end, or all of it.
[[nodiscard]] inline std::string_view last_line(std::string_view text) noexcept {
  return text.substr(text.find_last_of("\r\n") + 1);
}

}  // namespace aunar::detail
