#pragma once

// What a store's calls on many documents give, as JSON. The shapes are the command line's.

#include <aunar/store/collections.hpp>

#include <map>

#include "common/shapes.hpp"

namespace aunar::bindings {

inline Json shape_of(const std::vector<ListedDocument>& documents) {
  return array_of(documents, [](const ListedDocument& listed) {
    return Json{{"name", listed.name}, {"bytes", listed.bytes}, {"conflicts", listed.conflicts}, {"sent", listed.sent}};
  });
}

/// One array, in which each conflict names its "document".
inline Json shape_of(std::map<std::string, std::vector<Conflict>> conflicts) {
  Json all = Json::array();
  for (auto& [name, open] : conflicts) {
    for (Json& shape : shape_of(std::move(open))) all.emplace_back(std::move(shape))["document"] = name;
  }
  return all;
}

inline Json shape_of(Found found) { return {{"name", std::move(found.name)}, {"value", std::move(found.value)}}; }

inline Json shape_of(std::vector<Found> all) {
  return array_of(all, [](Found found) { return shape_of(std::move(found)); });
}

inline Json shape_of(const QueryChange& change) {
  return {{"entered", shape_of(change.entered)}, {"changed", shape_of(change.changed)}, {"left", change.left}};
}

inline Json shape_of(const Changes& changes) {
  return {{"documents", changes.documents}, {"cursor", changes.cursor}, {"restarted", changes.restarted}};
}

inline Json shape_of(const std::map<std::string, Index>& indexes) {
  Json all = Json::object();
  for (const auto& [name, index] : indexes) all[name] = {{"paths", index.paths}, {"prefix", index.prefix}};
  return all;
}

}  // namespace aunar::bindings
