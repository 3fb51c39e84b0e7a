#pragma once

// Options that cross from another language as a JSON object.

#include <aunar/store/collections.hpp>

#include "common/shapes.hpp"

namespace aunar::bindings {

/// Calls `set(options, name, value)` for each member, which says whether there is such an option. `owner` names it in
/// messages. Throws `Error` (invalid_input).
template <class Options>
Options options_from(const Json& given, const std::string& owner,
                     bool (*set)(Options&, const std::string&, const Json&)) {
  if (!given.is_object()) throw Error(ErrorCode::invalid_input, "a " + owner + "'s options must be a JSON object");
  Options options;
  for (const auto& [name, value] : given.items()) {
    try {
      if (!set(options, name, value))
        throw Error(ErrorCode::invalid_input, ("a " + owner).append(" has no option '").append(name) + "'");
    } catch (const Json::type_error&) {
      throw Error(ErrorCode::invalid_input, "the option '" + name + "' has a value of the wrong type");
    }
  }
  return options;
}

inline bool set_option(Selection& selection, const std::string& name, const Json& value) {
  if (name == "documents") {
    selection.documents = chosen_documents(value);
  } else if (name == "prefix") {
    value.get_to(selection.prefix);
  } else {
    return false;
  }
  return true;
}

inline bool set_option(Query& query, const std::string& name, const Json& value) {
  if (name == "sort") {
    value.get_to(query.sort);
  } else if (name == "descending") {
    value.get_to(query.descending);
  } else if (name == "limit") {
    if (!value.is_number_integer()) throw Error(ErrorCode::invalid_input, "a query's limit must be a whole number");
    if (!value.is_number_unsigned() && value < 0) refuse_negative();
    value.get_to(query.limit);
  } else {
    return set_option(query.selection, name, value);
  }
  return true;
}

/// From "documents" and "prefix".
inline Selection selection_of(const Json& options) { return options_from<Selection>(options, "selection", set_option); }

/// From those, "sort", "descending" and "limit".
inline Query query_of(Json filter, const Json& options) {
  auto query = options_from<Query>(options, "query", set_option);
  query.filter = std::move(filter);
  return query;
}

inline Index index_of(const Json& paths, std::string_view prefix) {
  if (!paths.is_array() || !std::ranges::all_of(paths, &Json::is_string))
    throw Error(ErrorCode::invalid_input, "an index's `paths` must be a list of pointers");
  return {paths.get<std::vector<std::string>>(), std::string(prefix)};
}

}  // namespace aunar::bindings
