#pragma once

// What a store's calls on many documents take and give.

#include <aunar/document/json.hpp>
#include <aunar/sync/selection.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace aunar {

struct ListedDocument {
  std::string name;
  /// What it takes in the file.
  std::uint64_t bytes = 0;
  std::size_t conflicts = 0;
  /// Whether all of it has reached a peer, or came from one.
  bool sent = false;

  bool operator==(const ListedDocument&) const = default;
};

struct Query {
  /// As MongoDB's, with pointers as keys: `{"/region": "north", "/due": {"$lt": "2027-01-01"}}`.
  Json filter = Json::object();
  Selection selection;
  /// The path to sort by. With none, and among equals, the order is by name.
  std::string sort;
  bool descending = false;
  std::size_t limit = SIZE_MAX;
};

struct Found {
  std::string name;
  /// With conflicts marked.
  Json value;

  bool operator==(const Found&) const = default;
};

/// How the result of a live query has changed. Each list is in the query's order.
struct QueryChange {
  std::vector<Found> entered;
  std::vector<Found> changed;
  std::vector<std::string> left;
};

/// The documents of a selection that have changed since a cursor.
struct Changes {
  /// Sorted. Among them are those that were emptied, evicted or deleted.
  std::vector<std::string> documents;
  /// To ask from next time, in any process.
  std::string cursor;
  /// The store cannot tell what has changed since, as after a restore. `documents` are then all that it has.
  bool restarted = false;
};

struct Index {
  std::vector<std::string> paths;
  /// It covers the documents whose names start with this.
  std::string prefix;

  bool operator==(const Index&) const = default;
};

}  // namespace aunar
