// From a state to JSON text. Maps, lists and their values are written as they are met. All else is left to `render`.

#include "document/read/render_text.hpp"

#include <array>
#include <charconv>

#include "document/facts/value.hpp"
#include "document/json/json_index.hpp"
#include "document/json/spelling.hpp"

namespace aunar::detail {
namespace {

/// JSON text has no bytes, so they stand there as an import reads them.
void spell_bytes(Json& json) {
  if (json.is_binary()) json = to_base64(json.get_binary());
  if (!json.is_structured()) return;
  for (Json& entry : json) spell_bytes(entry);
}

class TextRenderer {
 public:
  TextRenderer(const Style& style, std::size_t indent) noexcept : style_(style), indent_(indent) {}

  void reserve(std::size_t size) { out_.reserve(size); }
  [[nodiscard]] std::string take() && noexcept { return std::move(out_); }

  void write(const Node& slot) {
    if (const Fact* const value = sole_value(slot); value != nullptr && value->tag() <= Tag::string) {
      return write_scalar(*value);
    }
    const Occupants occupants = occupants_at(slot);
    const Occupant& last = occupants.back();
    if (occupants.size() > 1 || !is_map_or_list(last)) return write_json(render(slot, style_));

    const bool is_map = last.is(Tag::map);
    out_ += is_map ? '{' : '[';
    ++depth_;
    bool any = false;
    const auto write_entry = [&](const Node& entry) {
      if (!entry.shows()) return;
      if (std::exchange(any, true)) out_ += ',';
      new_line();
      if (is_map) write_key(entry.step().rest());
      write(entry);
    };
    if (is_map) {
      slot.entries().each_in_order(write_entry);
    } else {
      for (const Node* const element : slots_of(last)) write_entry(*element);
    }
    --depth_;
    if (any) new_line();
    out_ += is_map ? '}' : ']';
  }

  void write_json(Json json) {
    spell_bytes(json);
    const std::string text = json.dump(indent_ > 0 ? static_cast<int>(indent_) : -1);
    for (std::size_t at = 0; at < text.size();) {
      if (at > 0) new_line();
      const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
      out_ += line;
      at += line.size() + 1;
    }
  }

 private:
  void write_scalar(const Fact& value) {
    if (value.tag() == Tag::string) return write_string(value.payload.rest());
    if (value.tag() <= Tag::yes) {
      constexpr std::array<std::string_view, 3> words{"null", "false", "true"};
      out_ += words[value.payload.tag()];
      return;
    }
    const Json number = decode_value(value.payload.view());
    if (value.tag() != Tag::natural) return write_json(number);
    std::array<char, 20> digits{};
    char* const first = digits.data();
    out_.append(first, std::to_chars(first, first + digits.size(), number.get<std::uint64_t>()).ptr);
  }

  void write_key(std::string_view key) {
    key.starts_with('$') ? write_string(spell_key(std::string(key), style_.syntax)) : write_string(key);
    out_ += ':';
    if (indent_ > 0) out_ += ' ';
  }

  void write_string(std::string_view text) {
    std::size_t at = skip_plain_characters(text, 0);
    while (at < text.size() && (text[at] & 0x80) != 0) at = skip_plain_characters(text, at + 1);
    if (at < text.size()) return write_json(text);
    out_ += '"';
    out_ += text;
    out_ += '"';
  }

  void new_line() {
    if (indent_ > 0) out_.append(1, '\n').append(indent_ * depth_, ' ');
  }

  const Style& style_;
  std::size_t indent_;
  std::size_t depth_ = 0;
  std::string out_;
};

}  // namespace

std::string to_json_text(const State& state, std::string_view path, const Style& style, std::size_t indent) {
  const Pointer pointer(path);
  const Reached reached = reach(state.root(), pointer, pointer.size());
  TextRenderer renderer(style, indent);
  if (reached.tokens == pointer.size() && reached.slot->shows()) {
    // Growing would copy it, and briefly take twice the memory.
    constexpr std::size_t usual_size_of_a_member = 32;
    if (pointer.size() == 0) renderer.reserve(usual_size_of_a_member * state.points().size());
    renderer.write(*reached.slot);
  } else {
    renderer.write_json(to_json(state, path, style.policy, style.syntax));
  }
  return std::move(renderer).take();
}

}  // namespace aunar::detail
