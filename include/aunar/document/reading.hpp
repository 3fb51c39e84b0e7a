#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/codec/bytes.hpp>
#include <aunar/document/json.hpp>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace aunar {

namespace detail {
struct Access;
struct Snapshot;
}  // namespace detail

/// A moment, in UTC.
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// What a path holds. Concurrent writes read in this order, but latest-wins values among the other values, and trees
/// among the lists. The `children` of a tree's node are a list. Later releases may add kinds.
enum class Kind { value, latest, counter, set, text, list, map, tree };

/// One of the things at a path.
struct Value {
  Kind kind = Kind::value;
  /// Conflicts further in are marked.
  Json json;
  /// Who wrote the value or created the container, in order. Equal writes show once, so there may be several.
  std::vector<Writer> writers;
  /// The name that the latest of them gave, and the minute by its clock. Neither is there if none gave a name.
  std::optional<std::string> author = std::nullopt;
  std::optional<Time> time = std::nullopt;

  bool operator==(const Value&) const = default;
};

/// Who last wrote one value, or one range of a text.
struct Blame {
  std::string path;
  /// As in `Value`.
  std::optional<std::string> author = std::nullopt;
  std::optional<Time> time = std::nullopt;
  /// Only a text has these.
  std::optional<std::size_t> from = std::nullopt;
  std::optional<std::size_t> to = std::nullopt;

  bool operator==(const Blame&) const = default;
};

/// What `to_json` does where a path has several values.
enum class OnConflict {
  mark,  ///< Puts `{"$conflict": [...]}` in its place.
  pick,  ///< Takes the last in canonical order.
  fail,  ///< Throws `Error` (conflict), with the path.
};

/// Later releases may add kinds.
enum class ConflictKind {
  values,   ///< Different things were written to one path. All of them show.
  removed,  ///< A container was removed or replaced while someone wrote inside it. The remains do not show.
  overlap,  ///< Two people made one edit twice, or rewrote the same part. The path reads as one value, with both in it.
  moved,    ///< A node of a tree was moved to two parents, or its move was set aside. It shows once.
};

/// Concurrent writes that someone has yet to settle.
struct Conflict {
  /// A JSON Pointer. A list element that no index reaches is named by its id.
  std::string path;
  ConflictKind kind = ConflictKind::values;
  /// Each side, the remains, or what each side put in the list or text. For `moved`, the id of each parent, or null
  /// for the top of the tree. The first is where the node stands.
  std::vector<Value> values;
  /// For `removed`: all that was there before the removal, if this store kept it. Events leave it out.
  std::optional<Json> was = std::nullopt;

  /// It passes over `was`, in which replicas with one state may differ.
  bool operator==(const Conflict& other) const {
    return path == other.path && kind == other.kind && values == other.values;
  }
};

/// Stands for what one read saw. It follows its list elements when their indexes change, and is cheap to copy.
class Token {
  friend struct detail::Access;
  std::shared_ptr<const detail::Snapshot> snapshot_;
};

/// The values at a path, and a token for writing back over just those.
struct Reading {
  std::vector<Value> values;
  Token token;
};

/// Opaque bytes that are kept, relayed and removed with their path, and never shown.
struct Extension {
  /// Lower tags are Aunar's own.
  static constexpr std::uint64_t first_free_tag = 1024;

  std::uint64_t tag = first_free_tag;
  Bytes bytes;

  bool operator==(const Extension&) const = default;
};

}  // namespace aunar
