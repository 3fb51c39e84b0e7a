#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace aunar::detail {

/// What an entry of a `SummedTree` derives from.
template <class Entry>
struct SummedLinks {
  Entry* up = nullptr;
  std::array<Entry*, 2> down{};
  int levels = 0;

 private:
  friend Entry;
  SummedLinks() = default;
};

/// An AVL tree of entries that it does not own, each of which keeps a summary of its subtree. `Entry::sum()` works that
/// out from `down`, and says whether it has changed. Nothing allocates, and each call is O(log n).
template <class Entry>
class SummedTree {
 public:
  [[nodiscard]] Entry* root() const noexcept { return root_; }

  /// `goes_before(other)` says where.
  template <class GoesBefore>
  void insert(Entry& entry, const GoesBefore& goes_before) noexcept {
    Entry* up = nullptr;
    Entry** link = &root_;
    for (; *link != nullptr; link = &up->down[goes_before(*up) ? 0 : 1]) up = *link;
    entry.up = up;
    entry.down = {};
    entry.levels = 1;
    *link = &entry;
    entry.sum();
    mend(up, nullptr);
  }

  void erase(Entry& entry) noexcept {
    const auto [left, right] = entry.down;
    if (left == nullptr || right == nullptr) {
      replace(entry, left != nullptr ? left : right);
      return mend(entry.up, nullptr);
    }
    Entry* next = right;
    while (next->down[0] != nullptr) next = next->down[0];
    Entry* const lowest = next == right ? next : next->up;
    replace(*next, next->down[1]);
    hang(*next, 0, left);
    hang(*next, 1, entry.down[1]);
    replace(entry, next);
    mend(lowest, next);
  }

  /// After a change to what the entry's summary is made of.
  void resum(Entry& entry) noexcept { mend(&entry, nullptr); }

  /// Calls `visit(entry)` for each, in order. It must not change the tree.
  template <class Visit>
  void each(const Visit& visit) const {
    each_under(root_, visit);
  }

 private:
  template <class Visit>
  static void each_under(Entry* entry, const Visit& visit) {
    for (; entry != nullptr; entry = entry->down[1]) {
      each_under(entry->down[0], visit);
      visit(*entry);
    }
  }

  static int levels_of(const Entry* entry) noexcept { return entry != nullptr ? entry->levels : 0; }
  static int lean_of(const Entry& entry) noexcept { return levels_of(entry.down[1]) - levels_of(entry.down[0]); }

  static void hang(Entry& up, std::size_t side, Entry* entry) noexcept {
    up.down[side] = entry;
    if (entry != nullptr) entry->up = &up;
  }

  void replace(const Entry& old, Entry* entry) noexcept {
    if (old.up != nullptr) return hang(*old.up, old.up->down[1] == &old ? 1 : 0, entry);
    root_ = entry;
    if (entry != nullptr) entry->up = nullptr;
  }

  static bool refresh(Entry& entry) noexcept {
    const int levels = entry.levels;
    entry.levels = 1 + std::max(levels_of(entry.down[0]), levels_of(entry.down[1]));
    return entry.sum() || entry.levels != levels;
  }

  /// Lifts the child on this side into the entry's place, and returns it.
  Entry& lift(Entry& entry, std::size_t side) noexcept {
    Entry& child = *entry.down[side];
    hang(entry, side, child.down[1 - side]);
    replace(entry, &child);
    hang(child, 1 - side, &entry);
    refresh(entry);
    refresh(child);
    return child;
  }

  /// Goes up from `entry` until nothing changes, but at least past `moved`, whose summary is of another place.
  void mend(Entry* entry, const Entry* moved) noexcept {
    for (; entry != nullptr; entry = entry->up) {
      const bool must_go_on = moved != nullptr;
      if (entry == moved) moved = nullptr;
      if (const int lean = lean_of(*entry); lean < -1 || lean > 1) {
        const std::size_t side = lean > 0 ? 1 : 0;
        if (lean_of(*entry->down[side]) * lean < 0) lift(*entry->down[side], 1 - side);
        entry = &lift(*entry, side);
      } else if (!refresh(*entry) && !must_go_on) {
        return;
      }
    }
  }

  Entry* root_ = nullptr;
};

}  // namespace aunar::detail
