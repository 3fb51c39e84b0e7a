#pragma once

// What a store needs to find documents, and to delete them. All of it is for Aunar's own stores, and does no I/O.

#include <aunar/document/document.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aunar::detail {

/// The keys from `low` on, and before `high`. Keys sort by their bytes.
struct KeyRange {
  Bytes low;
  Bytes high;

  auto operator<=>(const KeyRange&) const = default;
};

/// A filter in the form of MongoDB's, with pointers as keys. It is a value that any thread may read.
class Filter {
 public:
  /// Throws `Error`: invalid_input, which names the operator and its place, or limit.
  explicit Filter(const Json& filter);

  /// It costs what is at the filter's paths. An empty document matches no filter.
  [[nodiscard]] bool matches(const Document& document) const;

  /// How an index narrows a search.
  struct Plan {
    /// Each document that matches has a key in one of these.
    std::vector<KeyRange> ranges;
    /// How many of the index's paths they narrow by. More is better.
    std::size_t paths = 0;
  };
  /// Nothing if an index of these paths is of no use.
  [[nodiscard]] std::optional<Plan> plan(std::span<const std::string> paths) const;

  struct Clause;

 private:
  std::shared_ptr<const Clause> clause_;
};

/// Throws `Error` (invalid_input) unless there are from 1 to 8 paths, and each is a pointer.
void check_index_paths(std::span<const std::string> paths);
/// A document's keys in an index of these paths, sorted. They are at most 1,024, of 128 bytes a path. An empty document
/// has none. They are the same in every release.
[[nodiscard]] std::vector<Bytes> index_keys(const Document& document, std::span<const std::string> paths);
/// What a document sorts by: of several values, the one that comes first. In either direction, lesser keys come first,
/// and last those of documents that lack the path.
[[nodiscard]] Bytes sort_key(const Document& document, std::string_view path, bool descending);

/// Names a record's document by a pattern such as `asset/{/id}`, in which `{{` and `}}` stand for braces.
class NamePattern {
 public:
  /// Throws `Error` (invalid_input).
  explicit NamePattern(std::string_view pattern);
  /// Throws `Error` (invalid_input) unless the record has a string or an integer at each pointer.
  [[nodiscard]] std::string name_of(const Json& record) const;

 private:
  /// Text, a pointer, text, and so on.
  std::vector<std::string> parts_;
};

// A document is deleted by a dot that is the same for all, so its version tells, for good. A replica that has that dot
// drops every fact that it has or gets, and refuses every edit (not_found).

/// O(log n).
[[nodiscard]] bool is_deleted(const Version& version) noexcept;
/// As `Document::change`. The delta is empty if it is deleted already. It is the whole of the new state.
Delta delete_document(Document& document, BeforeCommit before = {});

/// What a deletion took from a replica that had edits which the deleter had not seen.
struct Overruled {
  /// The document as it was, with conflicts marked.
  Json had;
  /// Whose those edits were. Only a store that made one of them should tell its user.
  std::vector<Writer> writers;
};
/// That, once, after the merge that brought a deletion.
[[nodiscard]] std::optional<Overruled> take_overruled(Document& document) noexcept;

}  // namespace aunar::detail
