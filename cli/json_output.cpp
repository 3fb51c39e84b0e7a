#include "json_output.hpp"

#include "terminal.hpp"

#include <aunar/codec/base64.hpp>
#include <aunar/document/json.hpp>

#include <algorithm>

namespace aunar::cli {
namespace {

class JsonPrinter {
 public:
  explicit JsonPrinter(bool indented, bool coloured = output_has_colour()) : indented_(indented), coloured_(coloured) {}

  std::string text_of(const Json& json) && {
    value(json, 0);
    return std::move(out_);
  }

 private:
  static constexpr std::string_view key_colour = "\x1b[1;34m";
  static constexpr std::string_view conflict_colour = "\x1b[1;31m";
  static constexpr std::string_view string_colour = "\x1b[32m";
  static constexpr std::string_view scalar_colour = "\x1b[33m";

  void value(const Json& json, std::size_t depth) {
    if (json.is_structured()) {
      container(json, depth);
    } else if (json.is_string()) {
      string(json.get_ref<const std::string&>(), string_colour);
    } else if (json.is_binary()) {
      string(detail::to_base64(json.get_binary()), string_colour);
    } else {
      paint(json.dump(), scalar_colour);
    }
  }

  void container(const Json& json, std::size_t depth) {
    out_ += json.is_object() ? '{' : '[';
    for (auto member = json.begin(); member != json.end(); ++member) {
      if (member != json.begin()) out_ += ',';
      new_line(depth + 1);
      if (json.is_object()) {
        string(member.key(), member.key() == "$conflict" ? conflict_colour : key_colour);
        out_ += indented_ ? ": " : ":";
      }
      value(*member, depth + 1);
    }
    if (!json.empty()) new_line(depth);
    out_ += json.is_object() ? '}' : ']';
  }

  void string(const std::string& text, std::string_view colour) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    // JSON lets DEL and the C1 controls stand as they are, and a terminal would obey them.
    paint(std::ranges::all_of(text, is_plain)
              ? '"' + text + '"'
              : printable(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)),
          colour);
  }

  void paint(std::string_view text, std::string_view colour) {
    if (coloured_) out_ += colour;
    out_ += text;
    if (coloured_) out_ += "\x1b[0m";
  }

  void new_line(std::size_t depth) {
    if (indented_) out_.append("\n").append(2 * depth, ' ');
  }

  bool indented_;
  bool coloured_;
  std::string out_;
};

}  // namespace

void print_json(const Json& json) { print(JsonPrinter(output_is_terminal()).text_of(json) + "\n"); }

void print_json_line(std::string_view line) {
  constexpr std::size_t most_copied = 1 << 16;
  while (!line.empty()) {
    std::size_t size = std::min(line.size(), most_copied);
    while (size < line.size() && (line[size] & 0xC0) == 0x80) ++size;
    print(printable(line.substr(0, size)));
    line.remove_prefix(size);
  }
  print("\n");
}

std::streamsize JsonLinePrinter::xsputn(const char* text, std::streamsize size) {
  constexpr std::size_t most_held = 1 << 16;
  held_.append(text, static_cast<std::size_t>(size));
  if (held_.size() > most_held && held_.ends_with('\n')) sync();
  return size;
}

int JsonLinePrinter::overflow(int character) {
  const char one = traits_type::to_char_type(character);
  xsputn(&one, 1);
  return character;
}

int JsonLinePrinter::sync() {
  std::string shown;
  std::string_view rest = held_;
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    (shown += printable(rest.substr(0, end))) += '\n';
    rest.remove_prefix(end + 1);
  }
  held_.erase(0, held_.size() - rest.size());
  has_printed_ |= !shown.empty();
  print(shown);
  return 0;
}

std::string json_line(const Json& json) { return JsonPrinter(false).text_of(json); }

std::string plain_json(const Json& json, bool indented) { return JsonPrinter(indented, false).text_of(json); }

}  // namespace aunar::cli
