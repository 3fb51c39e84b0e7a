#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace aunar::detail {

[[nodiscard]] inline bool is_ascii(std::string_view text) noexcept {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080) == 0;
}

/// The offset of the first byte that is not part of a well-formed code point, or `npos`.
[[nodiscard]] std::size_t find_invalid_utf8(std::string_view text) noexcept;

[[nodiscard]] inline bool is_utf8(std::string_view text) noexcept {
  return is_ascii(text) || find_invalid_utf8(text) == std::string_view::npos;
}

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
