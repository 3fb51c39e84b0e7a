#include "document/query/keys.hpp"

#include <bit>

#include "document/read/render.hpp"

namespace aunar::detail {
namespace {

void append_big_endian(Key& key, std::uint64_t number, int bytes) {
  while (bytes-- > 0) key += static_cast<char>(number >> (8 * bytes));
}

/// The nearest double, and then how far an integer is from that.
void append_number(Key& key, const Json& number) {
  const double real = number.get<double>() + 0.0;  // That makes -0 into 0.
  const auto bits = std::bit_cast<std::uint64_t>(real);
  append_big_endian(key, real < 0 ? ~bits : bits | (std::uint64_t{1} << 63), 8);
  std::uint64_t rest = 0;
  if (number.is_number_integer() && real < 0x1p64) {
    rest = number.get<std::uint64_t>() -
           (real < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real)) : static_cast<std::uint64_t>(real));
  } else if (number.is_number_integer()) {
    rest = number.get<std::uint64_t>();
  }
  append_big_endian(key, rest + 0x8000, 2);
}

void append_text(Key& key, std::string_view text) {
  for (const char c : text) {
    key += c;
    if (c == '\0') key += '\xff';
  }
  key.append(2, '\0');
}

void append_key(Key& key, const Json& value, KeyDepth depth) {
  const auto start = [&](KeyClass kind) { key += static_cast<char>(kind); };
  if (value.is_null()) {
    start(KeyClass::null);
  } else if (value.is_boolean()) {
    start(KeyClass::boolean);
    key += static_cast<char>(value.get<bool>());
  } else if (value.is_number()) {
    start(KeyClass::number);
    append_number(key, value);
  } else if (value.is_string()) {
    start(KeyClass::string);
    append_text(key, value.get_ref<const std::string&>());
  } else if (value.is_binary()) {
    start(KeyClass::bytes);
    append_text(key, as_chars(std::as_bytes(std::span(value.get_binary()))));
  } else {
    start(value.is_array() ? KeyClass::array : KeyClass::object);
    for (auto entry = value.begin(); depth == KeyDepth::whole && entry != value.end(); ++entry) {
      if (value.is_object()) append_key(key, entry.key(), depth);
      append_key(key, *entry, depth);
    }
    key += '\0';
  }
}

}  // namespace

Key key_of(const Json& value, KeyDepth depth) {
  Key key;
  append_key(key, value, depth);
  return key;
}

bool KeysAt::any_in(const Json& value, std::size_t token, Test test, bool is_member) const {
  const bool is_end = token == path_.size();
  if (is_end && test(key_of(value, depth_))) return true;
  const std::string_view name = is_end ? "" : path_[token].rest();
  if (value.is_object()) {
    const auto inner = is_end ? value.end() : value.find(std::string(name));
    return inner != value.end() && any_in(*inner, token + 1, test, false);
  }
  if (!value.is_array()) return false;
  if (const auto index = parse_index(name))
    return *index < value.size() && any_in(value[*index], token + 1, test, false);
  return !is_member &&
         std::ranges::any_of(value, [&](const Json& member) { return any_in(member, token, test, true); });
}

bool KeysAt::side_can_be(bool passed, const Occupant& side, std::size_t token, Test test, bool is_member) const {
  if (!side.is(Tag::map) && !side.is(Tag::list)) return any_in(render(side, {}), token, test, is_member) == passed;
  if (token == path_.size()) {
    const Json blank = side.is(Tag::map) ? Json::object() : Json::array();
    if (test(key_of(depth_ == KeyDepth::whole ? render(side, {}) : blank, depth_))) return passed;
    if (side.is(Tag::map)) return !passed;
  } else if (const auto index = parse_index(path_[token].rest()); index || side.is(Tag::map)) {
    const Node* inner = side.is(Tag::map) ? find_key(*side.slot, path_[token]) : nullptr;
    if (side.is(Tag::list) && *index < list_size(side.content)) inner = &element_at(*side.content, *index);
    return inner != nullptr ? can_be(passed, *inner, token + 1, test) : !passed;
  }
  if (is_member) return !passed;
  // One member is enough to pass, and all must fail.
  const auto decides = [&](const Node* member) { return can_be(passed, *member, token, test, true) == passed; };
  return std::ranges::any_of(slots_of(side), decides) == passed;
}

bool KeysAt::can_be(bool passed, const Node& slot, std::size_t token, Test test, bool is_member) const {
  if (!slot.shows()) return !passed;
  return std::ranges::any_of(occupants_at(slot),
                             [&](const Occupant& side) { return side_can_be(passed, side, token, test, is_member); });
}

}  // namespace aunar::detail
