#include "document/read/pointer.hpp"

#include <algorithm>
#include <charconv>

#include "document/facts/value.hpp"
#include "document/read/view.hpp"

namespace aunar::detail {
namespace {

[[noreturn]] void refuse_pointer(std::string_view text, const std::string& cause) {
  throw Error(ErrorCode::invalid_input, "'" + std::string(text) + "' is not a JSON Pointer: " + cause);
}

Step unescape(std::string_view pointer, std::string_view token) {
  std::string key;
  for (std::size_t i = 0; i < token.size(); ++i) {
    if (token[i] != '~') {
      key += token[i];
    } else if (const std::string_view escape = token.substr(i++, 2); escape == "~0" || escape == "~1") {
      key += escape == "~0" ? '~' : '/';
    } else {
      refuse_pointer(pointer, "the ~ at byte " + std::to_string(escape.data() - pointer.data()) +
                                  " must be ~0 for a tilde, or ~1 for a slash");
    }
  }
  return make_step(StepKind::key, key);
}

std::optional<std::uint64_t> parse_number(std::string_view digits, int base) noexcept {
  std::uint64_t number = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, number, base);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

Dot parse_element_id(std::string_view token) noexcept {
  const std::size_t colon = token.find(':');
  if (!token.starts_with('@') || colon == std::string_view::npos) return {};
  const auto writer = parse_number(token.substr(1, colon - 1), 16);
  const auto counter = parse_number(token.substr(colon + 1), 10);
  return writer && counter && *counter < lane_size ? Dot{*writer, *counter} : Dot{};
}

}  // namespace

Pointer::Pointer(std::string_view text) : text_(text) {
  if (text.empty()) return;
  if (text.front() != '/') {
    check_utf8(text, "a path");
    refuse_pointer(text, "it must start with a slash, as in '/" + std::string(text) + "'");
  }
  bool checked = false;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = ++end;
    // A tilde, and every byte that is not ASCII, reaches 0x80 once two are added to it.
    unsigned bits = 0;
    for (; end < text.size() && text[end] != '/'; ++end) bits |= static_cast<unsigned char>(text[end]) + 2U;
    const std::string_view token(text.data() + start, end - start);
    check_nesting(tokens_.size() + 1);
    if (bits < 0x80) {
      tokens_.emplace_back(static_cast<std::uint8_t>(StepKind::key), token);
    } else {
      if (!std::exchange(checked, true)) check_utf8(text, "a path");
      tokens_.push_back(unescape(text, token));
    }
  }
}

std::string_view Pointer::prefix(std::size_t count) const noexcept {
  std::size_t end = 0;
  for (; count > 0; --count) end = text_.find('/', end + 1);
  return text_.substr(0, end);
}

void append_token(std::string& pointer, std::string_view token) {
  pointer += '/';
  for (const char c : token) {
    if (c == '~' || c == '/') {
      pointer += c == '~' ? "~0" : "~1";
    } else {
      pointer += c;
    }
  }
}

std::string path_name(std::string_view pointer) { return pointer.empty() ? "the root" : std::string(pointer); }

void refuse_missing(std::string_view pointer) {
  throw Error(ErrorCode::not_found, "nothing is at " + path_name(pointer));
}

void refuse_kind(const Node& slot, std::string_view path, Tag wanted) {
  throw Error(ErrorCode::wrong_kind,
              path_name(path) + " holds " + describe(occupants_at(slot)) + ", not " + describe(wanted));
}

void refuse_position(std::size_t offset, std::size_t size, std::string_view path) {
  const std::string cause = offset > size
                                ? " is past the end of " + path_name(path) + ", whose length is " + std::to_string(size)
                                : " is inside a code point of the text at " + path_name(path);
  throw Error(ErrorCode::invalid_input, "position " + std::to_string(offset) + cause);
}

std::optional<std::size_t> parse_index(std::string_view token) noexcept {
  return token.size() > 1 && token.front() == '0' ? std::nullopt : parse_number(token, 10);
}

std::string format_element_id(Dot id) {
  std::array<char, 16> hex{};
  char* const end = std::to_chars(hex.data(), hex.data() + hex.size(), id.writer, 16).ptr;
  return '@' + std::string(hex.data(), end) + ':' + std::to_string(id.counter);
}

bool addresses_list(const Node& slot, const Step& token) {
  const std::string_view text = token.rest();
  if (text.empty() || text.front() > '@') return false;
  const bool fits = text == "-" || parse_index(text) || parse_element_id(text);
  return fits && primary(slot, Tag::list);
}

Node* follow(const Node& slot, const Step& token) {
  if (!addresses_list(slot, token)) return slot.has_marker({Tag::map}) ? find_key(slot, token) : nullptr;
  if (const Dot id = parse_element_id(token.rest())) {
    const Step step = make_step(StepKind::element, id);
    for (const Occupant& list : live_containers(slot)) {
      Node* const element =
          list.is(Tag::list) && list.content != nullptr ? whole_list(*list.content).find(step) : nullptr;
      if (element == nullptr) continue;
      if (element->role() != Role::tree_node) return element;
      const bool is_hidden = element->shows() && !TreeNode::of(*element).is_in_view();
      return is_hidden || (slot.role() == Role::children && !element->within(slot)) ? nullptr : element;
    }
    return nullptr;
  }
  const Node* const list = primary(slot, Tag::list)->content;
  const auto index = parse_index(token.rest());
  return index && *index < list_size(list) ? &element_at(*list, *index) : nullptr;
}

Reached reach(Node& root, const Pointer& pointer, std::size_t tokens) {
  Reached reached{&root, 0};
  for (; reached.tokens < tokens; ++reached.tokens) {
    Node* const next = follow(*reached.slot, pointer[reached.tokens]);
    if (next == nullptr) break;
    reached.slot = next;
  }
  return reached;
}

Node* find_slot(Node& root, const Pointer& pointer) {
  const auto [slot, tokens] = reach(root, pointer, pointer.size());
  return tokens == pointer.size() ? slot : nullptr;
}

std::string path_by_ids(Node& root, std::string_view path) {
  const Pointer pointer(path);
  std::string by_ids;
  // An id reaches a node at any depth from the top of its tree.
  std::size_t list_ends = 0;
  Node* slot = &root;
  for (std::size_t i = 0; i < pointer.size(); ++i) {
    const bool in_list = slot != nullptr && addresses_list(*slot, pointer[i]);
    if (in_list && slot->role() != Role::children) list_ends = by_ids.size();
    if (slot != nullptr) slot = follow(*slot, pointer[i]);
    if (in_list && (slot == nullptr || !slot->shows())) refuse_missing(pointer.prefix(i + 1));
    if (in_list) by_ids.resize(list_ends);
    append_token(by_ids, in_list ? format_element_id(dot_of(slot->step())) : pointer[i].rest());
  }
  return by_ids;
}

std::optional<std::string> pointer_to(const Node& slot) {
  const Node* const parent = slot.around();
  if (parent == nullptr) return "";
  if (parent->role() == Role::children) {
    std::optional<std::string> pointer = pointer_to(*parent);
    if (pointer) append_token(*pointer, std::to_string(index_of(slot)));
    return pointer;
  }
  const bool is_key = slot.kind() == StepKind::key;
  const Node& outer = is_key ? *parent : *parent->parent();
  if (!outer.has_marker(is_key ? Marker{Tag::map} : Marker::of(parent->step()))) return std::nullopt;
  std::optional<std::string> pointer = pointer_to(outer);
  if (!pointer) return pointer;
  if (is_key) {
    append_token(*pointer, key_of(slot));
  } else {
    const bool has_index = slot.shows() && primary(outer, Tag::list)->content == parent;
    append_token(*pointer, has_index ? std::to_string(index_of(slot)) : format_element_id(dot_of(slot.step())));
  }
  return pointer;
}

}  // namespace aunar::detail
