#pragma once

#include <list>
#include <map>
#include <optional>

#include "document/edit/editor.hpp"

namespace aunar::detail {

/// What one transaction did at one location.
struct Reversal {
  std::vector<Step> steps;
  /// The dots of the facts and items that it added.
  Ranges added;
  std::vector<Fact> removed;
  /// Items that were removed, in their order, and items that were hollowed. Only those that showed have content.
  std::vector<Items> removed_items;
  std::vector<Items> hollowed;
  /// Of a counter: what to add, to get its value back.
  std::uint64_t correction = 0;
  /// Whether it was at or under a conflict, where what it removed may have been hidden.
  bool in_conflict = false;
  /// Whether a marker that it added brought remains back into view.
  bool revealed = false;
};

/// What it takes to revert one transaction, with outer locations first.
struct UndoRecord {
  std::vector<Reversal> reversals;
  std::size_t bytes = 0;
};

/// Of the state's open change, or nothing if that would take more than `most_bytes`.
[[nodiscard]] std::optional<UndoRecord> record_for_undo(const State& state, std::size_t most_bytes);

/// Undo brings facts back under new dots. Earlier records know them by the old ones, and find them through this.
class Renames {
 public:
  void add(DotRange old_dots, Dot new_first, std::uint64_t serial);
  /// What the dots are called now, in their order.
  [[nodiscard]] Ranges current(DotRange dots) const;
  /// Forgets those made before, or from, this serial on.
  void forget_before(std::uint64_t serial) noexcept;
  void forget_from(std::uint64_t serial) noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept { return by_old_.size() * 2 * sizeof(ByOld::value_type); }

 private:
  struct Rename {
    DotRange old_dots;
    Dot new_first;
    std::uint64_t serial;
  };
  using ByOld = std::map<Dot, Rename>;

  [[nodiscard]] ByOld::const_iterator first_reaching(Dot dot) const noexcept;

  ByOld by_old_;
  std::list<ByOld::iterator> by_age_;
};

/// Makes the edits that revert a record, and leave what peers have written since.
void revert(Editor& editor, const UndoRecord& record, Renames& renames, std::uint64_t serial);

}  // namespace aunar::detail
