#pragma once

#include <vector>

#include "document/facts/fact.hpp"
#include "sequence/items.hpp"

namespace aunar::detail {

class Node;

/// What the open transaction or merge has done to a state, in order. It is the one source of rollback, the delta,
/// change events and the undo history.
struct Journal {
  enum class Action : std::uint8_t { facts_added, fact_removed, items_added, items_removed, hollowed, refilled };

  struct Entry {
    Action action;
    /// Of items that were removed or hollowed: whether they had been shown.
    bool shown = false;
    DotRange dots;
    /// Null for added facts, so that a large write is one entry. The state's index finds those.
    Node* node = nullptr;
    /// Where what was lost is kept: in `facts` for a fact, and in `items` for items.
    std::size_t saved = 0;

    [[nodiscard]] bool loses() const noexcept { return action != Action::facts_added && action != Action::items_added; }
  };

  std::vector<Entry> entries;
  std::vector<Fact> facts;
  std::vector<Items> items;
  /// Entries before this one do not grow, because a rollback may stop there.
  std::size_t sealed = 0;

  [[nodiscard]] bool loses() const noexcept {
    for (const Entry& entry : entries) {  // NOLINT(readability-use-anyofallof): that is unrolled, and slow for one.
      if (entry.loses()) return true;
    }
    return false;
  }

  /// Forgets the entries from `first` on, and what they saved.
  void cut(std::size_t first) noexcept {
    for (; entries.size() > first; entries.pop_back()) {
      const Entry& last = entries.back();
      if (last.action == Action::fact_removed) facts.resize(last.saved);
      if (last.action == Action::items_removed || last.action == Action::hollowed) items.resize(last.saved);
    }
    sealed = first;
  }
};

}  // namespace aunar::detail
