#include "codec/words.hpp"

#include <algorithm>
#include <array>

#include <set>
#include "codec/utf8.hpp"

namespace aunar::detail {
namespace {

enum class LetterClass : std::uint8_t { other, word, extends, joins };

constexpr auto letter_ranges = std::to_array<std::uint32_t>({
#include "codec/letters.inc"
});

/// The code point that `text` starts with, or 0 if it is empty.
char32_t first_code_point(std::string_view text) noexcept {
  if (text.empty()) return 0;
  const std::size_t size = code_point_size(text[0]);
  char32_t point = static_cast<unsigned char>(text[0]) & (size == 1 ? 0x7fU : 0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) point = point << 6 | (static_cast<unsigned char>(text[i]) & 0x3fU);
  return point;
}

LetterClass class_of(char32_t point) noexcept {
  if (point >= 'a' && point <= 'z') return LetterClass::word;
  return static_cast<LetterClass>(*std::prev(std::ranges::upper_bound(letter_ranges, point << 2 | 3)) & 3);
}

bool is_digit(char32_t point) noexcept { return point >= '0' && point <= '9'; }
bool is_flag_half(char32_t point) noexcept { return point >= 0x1f1e6 && point <= 0x1f1ff; }

/// Moves through a text a grapheme at a time. In doubt it takes more, and never less.
struct Graphemes {
  std::string_view text;
  std::size_t byte = 0;
  std::size_t position = 0;

  [[nodiscard]] bool done() const noexcept { return byte == text.size(); }
  [[nodiscard]] char32_t peek() const noexcept { return first_code_point(text.substr(byte)); }

  char32_t take_code_point() noexcept {
    const char32_t point = peek();
    byte += code_point_size(text[byte]);
    ++position;
    return point;
  }

  /// Returns its first code point.
  char32_t take() noexcept {
    const char32_t first = take_code_point();
    if ((first == '\r' && peek() == '\n') || (is_flag_half(first) && is_flag_half(peek()))) take_code_point();
    if (first == '\r' || first == '\n') return first;
    for (char32_t last = first; !done() && (last > 0x7f || peek() > 0x7f) && peek() >= ' '; last = take_code_point()) {
      if (class_of(last) != LetterClass::joins && class_of(peek()) < LetterClass::extends) break;
    }
    return first;
  }

  /// Takes the rest of a word, through the point of 3.14, the comma of 1,000 and the apostrophe of don't.
  void finish_word(char32_t last) noexcept {
    for (; !done(); last = take()) {
      if (class_of(peek()) == LetterClass::word) continue;
      Graphemes ahead = *this;
      const char32_t between = ahead.take();
      const bool in_number = (between == '.' || between == ',') && is_digit(last) && is_digit(ahead.peek());
      const bool in_word = (between == '\'' || between == U'’') && class_of(ahead.peek()) == LetterClass::word;
      if (!in_number && !in_word) return;
    }
  }
};

}  // namespace

Words::Words(std::string_view text) : text_(text) {
  Graphemes in{text};
  while (!in.done()) {
    Kind& kind = starts_.emplace_back(Start{in.byte, in.position, Kind::other}).kind;
    const char32_t first = in.take();
    if (first == '\n' || first == '\r') {
      kind = Kind::line_end;
    } else if (first == ' ' || first == '\t') {
      kind = Kind::blank;
      while (in.peek() == ' ' || in.peek() == '\t') in.take();
    } else if (class_of(first) == LetterClass::word) {
      kind = Kind::word;
      in.finish_word(first);
    }
  }
  starts_.push_back({in.byte, in.position, Kind::other});
}

bool would_fuse(std::string_view left, std::string_view right) noexcept {
  if (left.empty() || right.empty()) return false;
  std::size_t last = left.size() - 1;
  while (last > 0 && (left[last] & 0xc0) == 0x80) --last;
  return class_of(first_code_point(left.substr(last))) != LetterClass::other &&
         class_of(first_code_point(right)) != LetterClass::other;
}

bool share_a_word(std::string_view one, std::string_view other) {
  std::set<std::string_view> telling;
  const Words first(one);
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first.kind(i) == Words::Kind::word || (first.kind(i) == Words::Kind::other && first[i].size() > 2))
      telling.insert(first[i]);
  }
  const Words second(other);
  for (std::size_t i = 0; i < second.size(); ++i) {
    if (telling.contains(second[i])) return true;
  }
  return false;
}

}  // namespace aunar::detail
