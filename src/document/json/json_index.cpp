#include "document/json/json_index.hpp"

#include <aunar/document/json.hpp>
#include <aunar/error.hpp>
#include <aunar/limits.hpp>

#include <boost/locale/utf.hpp>

#include <bit>
#include <charconv>
#include <cstring>

#include "codec/utf8.hpp"

namespace aunar::detail {
namespace {

/// Reads the `\uXXXX` at `at`.
std::optional<char32_t> read_code_unit(std::string_view text, std::size_t& at) noexcept {
  constexpr std::size_t size = 6;
  const std::string_view escape = text.substr(at, size);
  if (escape.size() < size || !escape.starts_with("\\u")) return std::nullopt;
  at += size;
  std::uint32_t unit = 0;
  const char* const end = std::to_address(escape.end());
  return std::from_chars(&escape[2], end, unit, 16).ptr == end ? std::optional<char32_t>(unit) : std::nullopt;
}

/// Reads the escape at `at`, or the two of a surrogate pair.
std::optional<char32_t> read_escape(std::string_view text, std::size_t& at) noexcept {
  constexpr std::string_view letters = R"("\/bfnrt)";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  if (const std::size_t known = letters.find(at + 1 < text.size() ? text[at + 1] : 'u'); known < letters.size()) {
    at += 2;
    return meanings[known];
  }
  const auto high = read_code_unit(text, at);
  if (!high || *high < 0xd800 || *high > 0xdfff) return high;
  const auto low = read_code_unit(text, at);
  if (*high > 0xdbff || !low || *low < 0xdc00 || *low > 0xdfff) return std::nullopt;
  return 0x10000 + ((*high - 0xd800) << 10) + (*low - 0xdc00);
}

/// Each call passes over one part of the grammar, and says whether it was there.
class JsonScanner {
 public:
  JsonScanner(std::string_view text, std::size_t least_size, JsonPlaces& places) noexcept
      : text_(text), least_size_(least_size), places_(places) {}

  bool all() { return value(0) && skip_blanks(text_, at_) == text_.size(); }

 private:
  [[nodiscard]] char peek() const noexcept { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool take(char wanted) noexcept {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  bool token(char wanted) noexcept {
    if (take(wanted)) return true;
    at_ = skip_blanks(text_, at_);
    return take(wanted);
  }

  bool value(std::size_t depth) {
    at_ = skip_blanks(text_, at_);
    const auto begin = static_cast<std::uint32_t>(at_);
    const std::size_t index = places_.size();
    const bool is_container = peek() == '{' || peek() == '[';
    if (is_container) places_.emplace_back();
    if (is_container ? !container(depth + 1) : !scalar()) return false;
    if (at_ - begin >= least_size_) {
      if (!is_container) places_.emplace_back();
      places_[index] = {begin, static_cast<std::uint32_t>(at_), static_cast<std::uint32_t>(places_.size())};
    } else if (is_container) {
      // Nothing inside it is long enough either, so its place is the last.
      places_.pop_back();
    }
    return true;
  }

  bool container(std::size_t depth) {
    const char closer = text_[at_++] == '{' ? '}' : ']';
    if (depth > max_nesting) return false;
    if (token(closer)) return true;
    while ((closer == ']' || (token('"') && rest_of_string() && token(':'))) && value(depth)) {
      if (!token(',')) return take(closer);
    }
    return false;
  }

  bool scalar() {
    if (take('"')) return rest_of_string();
    for (const std::string_view word : {"false", "true", "null"}) {
      if (!text_.substr(at_).starts_with(word)) continue;
      at_ += word.size();
      return true;
    }
    return number();
  }

  bool rest_of_string() noexcept {
    for (at_ = skip_plain_characters(text_, at_); !take('"'); at_ = skip_plain_characters(text_, at_)) {
      const std::size_t begin = at_;
      while ((peek() & 0x80) != 0) ++at_;
      if (at_ > begin ? !is_utf8(text_.substr(begin, at_ - begin)) : !read_escape_here()) return false;
    }
    return true;
  }
  bool read_escape_here() noexcept { return peek() == '\\' && read_escape(text_, at_); }

  std::size_t digits() noexcept {
    const std::size_t begin = at_;
    while (peek() >= '0' && peek() <= '9') ++at_;
    return at_ - begin;
  }

  bool number() {
    const std::size_t begin = at_;
    take('-');
    if (!take('0') && digits() == 0) return false;
    const std::size_t integer_end = at_;
    if (take('.') && digits() == 0) return false;
    std::size_t exponent_digits = 0;
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      exponent_digits = digits();
      if (exponent_digits == 0) return false;
    }
    // Up to 18 digits fit in 64 bits, and with two digits of exponent in a double.
    if (integer_end - begin <= 18 && exponent_digits <= 2) return true;
    try {
      return parse_json(text_.substr(begin, at_ - begin)).is_number();
    } catch (const Error&) {
      return false;
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t least_size_;
  JsonPlaces& places_;
};

}  // namespace

std::optional<JsonPlaces> index_json(std::string_view text, std::size_t least_size) {
  std::optional<JsonPlaces> places(std::in_place);
  if (text.size() > UINT32_MAX || !JsonScanner(text, least_size, *places).all()) places.reset();
  return places;
}

std::size_t skip_plain_characters(std::string_view text, std::size_t at) noexcept {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    // A byte that is too small for a subtraction gets its high bit set. That can spoil only the bytes after it.
    const std::uint64_t found = (word | (word - (' ' * each_byte)) | ((word ^ ('"' * each_byte)) - each_byte) |
                                 ((word ^ ('\\' * each_byte)) - each_byte)) &
                                (0x80 * each_byte);
    if (found != 0) return at + (static_cast<std::size_t>(std::countr_zero(found)) / 8);
  }
  while (at < text.size() && static_cast<signed char>(text[at]) >= ' ' && text[at] != '"' && text[at] != '\\') ++at;
  return at;
}

std::size_t skip_string(std::string_view text, std::size_t at) noexcept {
  at = skip_plain_characters(text, at + 1);
  while (at < text.size() && text[at] != '"') at = skip_plain_characters(text, at + (text[at] == '\\' ? 2 : 1));
  return std::min(at + 1, text.size());
}

std::string unescape(std::string_view spelled) {
  std::string text;
  text.reserve(spelled.size());
  for (std::size_t at = 0; at < spelled.size();) {
    const std::string_view plain = spelled.substr(at, spelled.find('\\', at) - at);
    text += plain;
    at += plain.size();
    if (const auto code_point = read_escape(spelled, at)) {
      boost::locale::utf::utf_traits<char>::encode(*code_point, std::back_inserter(text));
    }
  }
  return text;
}

}  // namespace aunar::detail
