#include "files/text/trivia.hpp"

namespace aunar::detail {

std::size_t skip_comment(std::string_view text, std::size_t at) noexcept {
  if (text.substr(at).starts_with("//")) return std::min(text.find_first_of("\r\n", at), text.size());
  const std::size_t close = text.substr(at).starts_with("/*") ? text.find("*/", at + 2) : std::string_view::npos;
  return close != std::string_view::npos ? close + 2 : at;
}

std::size_t skip_trivia(std::string_view text, std::size_t at) noexcept {
  for (;;) {
    const std::size_t token = skip_blanks(text, at);
    at = skip_comment(text, token);
    if (at == token) return at;
  }
}

std::string strict_json(std::string_view text) {
  std::string strict(text);
  char previous = '[';
  // The comma that the last token was, if that followed a value.
  char* comma = nullptr;
  for (std::size_t at = skip_blanks(text, 0); at < text.size(); at = skip_blanks(text, at)) {
    const char token = text[at];
    if (token == '/') {
      const std::size_t end = skip_comment(text, at);
      if (end == at) break;
      for (; at < end; ++at) {
        if (!is_json_blank(text[at]) && text[at] != '\0') strict[at] = ' ';
      }
      continue;
    }
    if (comma != nullptr && (token == ']' || token == '}')) *comma = ' ';
    comma = token == ',' && previous != '[' && previous != '{' && previous != ',' ? &strict[at] : nullptr;
    previous = token;
    at = token == '"' ? skip_string(text, at) : at + 1;
  }
  return strict;
}

std::string comments_in(std::string_view text) {
  std::string words;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      at = skip_string(text, at);
      continue;
    }
    const std::string_view comment = text.substr(at, skip_comment(text, at) - at);
    std::ranges::remove_copy_if(comment, std::back_inserter(words), is_json_blank);
    at += std::max<std::size_t>(comment.size(), 1);
  }
  return words;
}

}  // namespace aunar::detail
