#pragma once

#include <cstddef>
#include <string_view>

namespace aunar::detail {

/// The offset of the first byte that is not part of a well-formed code point, or `npos`.
[[nodiscard]] std::size_t find_invalid_utf8(std::string_view text) noexcept;

/// The bytes in the code point that starts with `lead`.
[[nodiscard]] inline std::size_t code_point_size(char lead) noexcept {
  const auto byte = static_cast<unsigned char>(lead);
  return 1 + (byte >= 0xc0 ? 1 : 0) + (byte >= 0xe0 ? 1 : 0) + (byte >= 0xf0 ? 1 : 0);
}

/// The offset that lies `count` code points after `from`, in well-formed text that has that many.
[[nodiscard]] inline std::size_t skip_code_points(std::string_view text, std::size_t from, std::size_t count) noexcept {
  for (; count > 0; --count) from += code_point_size(text[from]);
  return from;
}

}  // namespace aunar::detail
