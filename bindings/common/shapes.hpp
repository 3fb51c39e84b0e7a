#pragma once

// Aunar's results as JSON, which is how they cross into every other language. The shapes are the command line's.

#include <aunar/document/json_value.hpp>
#include <aunar/sync/peer_protocol.hpp>

#include "common/names.hpp"

namespace aunar::bindings {

/// `make` of each item, as an array.
template <class Items, class Make>
Json array_of(Items&& items, Make make) {
  Json array = Json::array();
  for (auto& item : items) array.push_back(make(std::move(item)));
  return array;
}

inline Json shape_of(std::vector<Value> values) {
  return array_of(values, [](Value value) { return std::move(value.json); });
}

/// With each value's kind and writers.
inline Json full_shape_of(std::vector<Value> values) {
  return array_of(values, [](Value value) {
    return Json{{"kind", word_for(value.kind)}, {"json", std::move(value.json)}, {"writers", value.writers}};
  });
}

inline Json shape_of(std::vector<Conflict> conflicts) {
  return array_of(conflicts, [](Conflict conflict) {
    return Json{
        {"path", conflict.path}, {"kind", word_for(conflict.kind)}, {"values", shape_of(std::move(conflict.values))}};
  });
}

inline Json shape_of(const Event& event) {
  return {{"origin", word_for(event.origin)},
          {"edits", array_of(event.edits, to_patch)},
          {"opened", shape_of(event.opened)},
          {"closed", shape_of(event.closed)}};
}

inline Json shape_of(const std::optional<Position>& position) {
  return position ? Json{{"path", position->path}, {"index", position->index}} : Json();
}

inline Json shape_of(const std::optional<Error>& error) {
  return error ? Json{{"code", word_for(error->code())}, {"message", error->what()}} : Json();
}

/// The value is null once the presence has gone.
inline Json shape_of(const Presence& presence) {
  return {{"document", presence.document},
          {"client", presence.client},
          {"value", presence.json.empty() ? Json() : parse_json(presence.json)}};
}

/// What `set_presence` takes for a value. Null clears it.
inline std::string presence_text(const Json& value) {
  std::ignore = JsonValue(Json::array({value}));  // It refuses what JSON text cannot hold.
  return value.is_null() ? std::string() : value.dump();
}

[[noreturn]] inline void refuse_closed(std::string_view what) {
  throw Error(ErrorCode::misuse, "this " + std::string(what) + " is closed");
}

}  // namespace aunar::bindings
