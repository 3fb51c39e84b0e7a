#pragma once

#include <aunar/document/document.hpp>

#include "document/format/loader.hpp"
#include "document/read/pointer.hpp"

// A part of a document: its whole context, and only the facts on the way to one path and under it. Reads and edits of
// that path give what they would in the whole. All else seems removed, so a part must never be saved or sent.

namespace aunar::detail {

/// Passes on to a `Loader` the locations of a part. An index is only known once its list is whole, so every element
/// counts as being on the way. Any node of a tree may bear on where another stands, so all of a tree does.
class PartFilter {
 public:
  PartFilter(Loader& loader, Node& root, const Pointer& path) : loader_(loader), path_(path), levels_{{&root}} {}

  /// Locations are named by how many steps lead to them, which is enough in a walk.
  std::size_t add_location(std::size_t parent, Step step);
  void add_point(std::size_t location, Fact fact) {
    if (Node* const node = holder(location)) loader_.add_point(node, std::move(fact));
  }
  void add_span(std::size_t location, const ItemsView& items) {
    if (Node* const node = holder(location)) loader_.add_span(node, items);
  }
  [[nodiscard]] const Step& step_to(std::size_t location) const noexcept { return levels_[location].step; }
  /// The next walk starts at the root again, and may only have facts past the last location of this one.
  void end_shard() noexcept { resuming_ = true; }

 private:
  struct Level {
    /// Null where the location is left out.
    Node* node = nullptr;
    Step step;
    std::size_t depth = 0;
  };

  [[nodiscard]] Node* holder(std::size_t location) const;

  Loader& loader_;
  const Pointer& path_;
  std::vector<Level> levels_;
  /// The latest new location.
  std::size_t deepest_ = 0;
  /// This walk has met no new location yet.
  bool resuming_ = false;
};

/// The part of a saved state. Deltas may be merged into it.
[[nodiscard]] Document load_part(ByteView bytes, std::string_view path, const Limits& limits);
/// False if a slot on the way has several containers. Whether those are equal depends on what was left out.
[[nodiscard]] bool stands_for_whole(const Document& part, std::string_view path);
/// Whether it has had any. Every part has them all, but cannot tell which of them have outlived their facts.
[[nodiscard]] bool has_bylines(const Document& document) noexcept;
/// False only if it has no conflict. It takes constant time.
[[nodiscard]] bool may_have_conflicts(const Document& document) noexcept;
/// How many it has, unless there are too many places to look at with every change. A change that is prepared counts.
[[nodiscard]] std::optional<std::uint64_t> quick_conflict_count(const Document& document);

}  // namespace aunar::detail
