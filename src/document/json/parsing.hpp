#pragma once

#include <cstddef>
#include <iterator>
#include <string_view>

// What every reader of JSON text needs.

namespace aunar::detail {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// The parser gives an integer past 64 bits as a double, which would lose digits.
[[nodiscard]] inline bool is_integer_token(std::string_view token) noexcept {
  return token.find_first_not_of("-0123456789") == std::string_view::npos;
}

/// Feeds the parser and records how far it has read, which its events do not say.
struct WatchedInput {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *next; }
  WatchedInput& operator++() {
    *furthest = ++next;
    return *this;
  }
  bool operator==(const WatchedInput&) const = default;

  std::string_view::iterator next;
  std::string_view::iterator* furthest;
};

}  // namespace aunar::detail
