#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace aunar::detail {

/// Where a value stands in a JSON text.
struct JsonPlace {
  std::uint32_t begin;
  std::uint32_t end;
  /// The index of the first place that is not inside this one.
  std::uint32_t next;
};
/// In the order in which they begin.
using JsonPlaces = std::deque<JsonPlace>;

/// Checks a JSON text in O(text), and notes the place of each value that takes at least `least_size` bytes. It gives
/// nothing for a text that `parse_json` refuses, which can say why, nor for one with a byte-order mark or past 4 GiB.
[[nodiscard]] std::optional<JsonPlaces> index_json(std::string_view text, std::size_t least_size);

[[nodiscard]] inline bool is_json_blank(char c) noexcept { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
/// The first place from `at` that is not blank.
[[nodiscard]] inline std::size_t skip_blanks(std::string_view text, std::size_t at) noexcept {
  while (at < text.size() && is_json_blank(text[at])) ++at;
  return at;
}
/// Past the string that starts at `at`.
[[nodiscard]] std::size_t skip_string(std::string_view text, std::size_t at) noexcept;
/// The first place from `at` with a quote, a backslash, a control character or a byte that is not ASCII.
[[nodiscard]] std::size_t skip_plain_characters(std::string_view text, std::size_t at) noexcept;
/// What stands between the quotes of a string that has been checked, with its escapes undone.
[[nodiscard]] std::string unescape(std::string_view spelled);

}  // namespace aunar::detail
