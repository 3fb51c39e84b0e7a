#include <aunar/document/query.hpp>

#include "document/facts/value.hpp"
#include "document/read/pointer.hpp"

namespace aunar::detail {

NamePattern::NamePattern(std::string_view pattern) : parts_(1) {
  check_utf8(pattern, "a pattern");
  const auto refuse = [&](const std::string& cause) {
    throw Error(ErrorCode::invalid_input, "'" + std::string(pattern) + "' cannot name documents: " + cause);
  };
  for (std::string_view rest = pattern; !rest.empty();) {
    std::size_t taken = rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1;
    if (taken == 2 || (rest[0] != '{' && rest[0] != '}')) {
      parts_.back() += rest[0];
    } else {
      taken = rest.find('}') + 1;
      if (taken < 2) refuse("a brace is unmatched. Write two for one");
      std::ignore = Pointer(parts_.emplace_back(rest.substr(1, taken - 2)));
      parts_.emplace_back();
    }
    rest.remove_prefix(taken);
  }
  if (parts_.size() == 1) refuse("it has no field, as asset/{/id} does");
}

std::string NamePattern::name_of(const Json& record) const {
  std::string name = parts_[0];
  for (std::size_t part = 1; part < parts_.size(); part += 2) {
    const Pointer pointer(parts_[part]);
    const Json* value = &record;
    for (std::size_t i = 0; i < pointer.size(); ++i) {
      const std::string token(pointer[i].rest());
      const std::size_t index = parse_index(token).value_or(SIZE_MAX);
      if (value->is_array() ? index >= value->size() : !value->contains(token))
        throw Error(ErrorCode::invalid_input, "it has no " + parts_[part] + ", which its name needs");
      value = value->is_array() ? &(*value)[index] : &(*value)[token];
    }
    if (!value->is_string() && !value->is_number_integer())
      throw Error(ErrorCode::invalid_input, "its name needs a string or an integer at " + path_name(parts_[part]));
    (name += value->is_string() ? value->get_ref<const std::string&>() : value->dump()) += parts_[part + 1];
  }
  return name;
}

}  // namespace aunar::detail
