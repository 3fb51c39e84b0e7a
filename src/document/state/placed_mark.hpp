#pragma once

#include <aunar/causal/context.hpp>

#include <optional>

#include "document/facts/mark.hpp"
#include "document/state/node.hpp"

// Where a mark lies in a text. That is a function of the mark and of the text's items.

namespace aunar::detail {

/// A point in a text, just before or just after an item, live or hollow. With no item, the text's start comes after
/// nothing, and its end before nothing.
struct Boundary {
  Dot item;
  bool after = false;

  bool operator==(const Boundary&) const = default;
};

/// A boundary with its run, which is quicker to compare. It is good until the text changes.
struct FoundBoundary : Boundary {
  FoundBoundary(const Places& text, Boundary boundary) noexcept
      : Boundary(boundary), run(item ? text.find(item) : nullptr) {}
  FoundBoundary(Boundary boundary, Run* holder) noexcept : Boundary(boundary), run(holder) {}
  /// The two ends of the gap at a position: after the live character before it, and before the one at it.
  [[nodiscard]] static FoundBoundary gap_start(const Places& text, std::size_t index) noexcept;
  [[nodiscard]] static FoundBoundary gap_end(const Places& text, std::size_t index) noexcept;
  /// Just before or just after the live character at a position.
  [[nodiscard]] static FoundBoundary beside(const Places& text, std::size_t index, bool after) noexcept {
    const Slice slice = text.at(index);
    return {{slice.dots.first, after}, slice.run};
  }

  [[nodiscard]] bool operator<(const FoundBoundary& other) const noexcept;

  Run* run;
};

/// The live characters before a boundary.
[[nodiscard]] Extent extent_before(const Places& text, Boundary boundary) noexcept;

struct PlacedMark : Mark {
  /// Whether it wins where both lie.
  [[nodiscard]] bool beats(const PlacedMark& other) const noexcept {
    return rank != other.rank ? rank > other.rank : bytes > other.bytes;
  }

  Dot dot;
  std::string_view bytes;
  Boundary from;
  Boundary to;
};

/// What `place_mark` may use, and what it tells of its search.
struct MarkSearch {
  /// If set, items that it lacks count as absent.
  const Context* among = nullptr;
  /// The items that it found, and those that would have changed its result.
  SmallVector<Dot, 2> found;
  std::vector<Dot> missed;
};

/// Nothing unless `fact` is a mark whose ends are in `text`. An end follows its character when undo brings that back.
[[nodiscard]] std::optional<PlacedMark> place_mark(const Fact& fact, const Places& text, MarkSearch* search = nullptr);

/// Whether any of these items has come back by itself, as one that is in `among` if that is given. An undo can arrive
/// before the deletion that it takes back, and the ends that hold to those items move only when that does.
[[nodiscard]] bool any_came_back(const Places& text, DotRange items, const Context* among = nullptr) noexcept;

/// The next item, live or hollow, that an end can hold to: one that has not come back as another.
[[nodiscard]] Dot next_to_hold(const Places& text, Dot item);

/// For a mark that comes back with its text: the same, held to the items that have come back.
[[nodiscard]] Payload returned_mark(const Fact& fact, const Node& slot);

/// The key that holds the marks of a slot's texts, or null.
[[nodiscard]] inline Node* marks_key(const Node& slot) noexcept {
  return slot.entries().empty() ? nullptr : slot.entries().find(marks_step());
}

}  // namespace aunar::detail
