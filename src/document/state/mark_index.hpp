#pragma once

#include <map>
#include <set>

#include "document/state/interval_tree.hpp"

namespace aunar::detail {

/// The marks of one text by where they lie: an interval tree for each name, and one of the names. It is only a cache,
/// for edits and events. It is made when first needed, and dropped whenever it could not follow a change.
class MarkIndex {
 public:
  using Marks = SmallVector<const PlacedMark*, 8>;

  /// The marks of one name, of which there is at least one. Its own interval holds them all.
  class Name : public Interval {
   public:
    [[nodiscard]] std::string_view spelling() const noexcept { return spelling_; }
    /// Whether any has a boundary that is just after an item, or at the text's start.
    [[nodiscard]] bool holds_after() const noexcept { return holding_after_ > 0; }
    [[nodiscard]] std::uint64_t greatest_rank() const noexcept { return marks_.root()->top_rank; }
    [[nodiscard]] Marks all() const;
    /// Those that lie wholly between two boundaries.
    [[nodiscard]] Marks inside(const FoundBoundary& start, const FoundBoundary& end) const;
    /// Adds at least those that win anywhere in a range that is not empty, with or without those that are `doubtful`.
    void add_contenders(std::size_t start, std::size_t end, Marks& marks, const std::set<Dot>& doubtful = {}) const;
    /// At the character at a position, or null.
    [[nodiscard]] const PlacedMark* winner_at(std::size_t index) const;

   private:
    friend class MarkIndex;
    std::string_view spelling_;
    IntervalTree marks_;
    std::size_t holding_after_ = 0;
  };
  using Names = SmallVector<const Name*, 8>;

  explicit MarkIndex(const Places& text) noexcept : text_(text), reorderings_(text.reorderings()) {}

  /// The index of a text, brought up to date, or null if its slot has no marks.
  [[nodiscard]] static MarkIndex* of(const Node& text) {
    const Node* const key = marks_key(*text.parent());
    return key != nullptr ? &update(text.places(), *key) : nullptr;
  }

  /// Whether all that `of` gave is still good.
  [[nodiscard]] static bool is_current(const Places& text) noexcept {
    return text.marks && text.marks->pending_.empty() && text.marks->reorderings_ == text.reorderings();
  }

  /// Null if no mark has it.
  [[nodiscard]] const Name* find(std::string_view name) const;
  /// The names whose marks, taken together, reach into a range that is not empty.
  [[nodiscard]] Names names_over(std::size_t from, std::size_t to) const;
  /// As `Name::add_contenders`, for every name.
  [[nodiscard]] Marks contenders(std::size_t from, std::size_t to, const std::set<Dot>& doubtful = {}) const;
  /// The marks that hold to any of these items, by a boundary just after it or by any other. It may give a few more.
  [[nodiscard]] Marks holding_after(DotRange items) const { return listed_in(Hold::after, items); }
  [[nodiscard]] Marks holding_otherwise(DotRange items) const { return listed_in(Hold::otherwise, items); }
  /// Whether text that goes right after the character before this position surely gets the marks that it should. That
  /// is so if no boundary in the gap is just after an item, or if that character was itself just typed there.
  [[nodiscard]] bool is_plain_gap(std::size_t index) const noexcept;
  /// Items that were typed and needed no marks of their own, since when nothing else has changed but their deletion.
  [[nodiscard]] DotRange typed() const noexcept { return typed_; }
  void note_typed(DotRange items) noexcept { typed_ = items; }

  // The state calls these before it makes a change, for a text that has an index.
  static void adding_mark(Places& text, Dot mark);
  static void removing_mark(Places& text, Dot mark) noexcept { text.marks->erase(mark); }
  static void changing_items(Places& text, DotRange items) noexcept;
  static void adding_items(Places& text, DotRange items);
  static void removing_items(Places& text, DotRange items) noexcept;

 private:
  /// How a mark depends on an item. The end of an unmark that grows both ways counts as `after`: it can hide a mark
  /// that would take in what is typed there.
  enum class Hold : std::uint8_t { after, otherwise, missing };
  /// Items, by `without_high_bits`, and their marks.
  using Holds = std::set<std::pair<Dot, Dot>>;

  struct Entry : Interval {
    Fact fact;
    std::optional<PlacedMark> mark;
    Name* name = nullptr;
    SmallVector<std::pair<Hold, Dot>, 2> holds;
  };

  static MarkIndex& update(Places& text, const Node& key);
  void add(const Fact& fact);
  void erase(Dot mark) noexcept;
  void place_again(Hold hold, DotRange items);
  void fit(Name& name) noexcept;
  [[nodiscard]] static const PlacedMark* mark_of(const Interval& entry) noexcept {
    return &*static_cast<const Entry&>(entry).mark;
  }
  [[nodiscard]] Holds& holds(Hold hold) const noexcept { return holds_[static_cast<std::size_t>(hold)]; }
  [[nodiscard]] bool any_in(Hold hold, DotRange items) const noexcept;
  [[nodiscard]] Marks listed_in(Hold hold, DotRange items) const;

  const Places& text_;
  std::uint64_t reorderings_;
  std::map<Dot, Entry> entries_;
  mutable std::array<Holds, 3> holds_;
  std::map<std::string, Name, std::less<>> names_;
  IntervalTree placed_names_;
  DotRange typed_{{}, 0};
  /// The marks that `update` has yet to look at.
  std::vector<Dot> pending_;
};

}  // namespace aunar::detail
