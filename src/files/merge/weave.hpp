#pragma once

#include <aunar/function_ref.hpp>

#include <cstdint>
#include <span>
#include <vector>

// Merges orders. Items are small numbers, and no order has one twice.

namespace aunar::detail {

using ItemOrder = std::vector<std::size_t>;

enum class Sticks : std::uint8_t { no, to_previous, to_next };

struct WeaveRules {
  /// Whether an item that one side put beside another goes wherever that one goes.
  FunctionRef<Sticks(std::size_t)> sticks;
  /// Whether their item goes before ours, where both put one in the same spot. By default it does not.
  FunctionRef<bool(std::size_t theirs, std::size_t ours)> precedes;
};

struct Woven {
  /// Every item that any order has, once.
  ItemOrder order;
  /// Both sides moved items, in ways that no order can follow.
  bool clashes = false;
};

/// The base is the items from 0 to `base_size`, in order. O(n log n).
[[nodiscard]] Woven weave(std::size_t base_size, const ItemOrder& ours, const ItemOrder& theirs,
                          const WeaveRules& rules = {});

/// `order`, and those items of `more` that it lacks, each after the one that it follows there.
[[nodiscard]] ItemOrder extended(const ItemOrder& order, const ItemOrder& more);

}  // namespace aunar::detail
