#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace aunar::sim {

/// Takes items out of a failing list, in ever shorter stretches, for as long as `fails(list)` holds (after Zeller and
/// Hildebrandt's delta debugging). No single item of the result can go. Any subsequence must be valid for `fails`.
template <class Item, class Fails>
[[nodiscard]] std::vector<Item> shrink(std::vector<Item> items, Fails&& fails) {
  for (std::size_t stretch = std::max<std::size_t>(items.size() / 2, 1);;) {
    const std::size_t before = items.size();
    // From the end, since later items depend on earlier ones.
    for (std::size_t end = items.size(); end > 0; end -= std::min(end, stretch)) {
      std::vector<Item> shorter = items;
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(end - std::min(end, stretch)),
                    shorter.begin() + static_cast<std::ptrdiff_t>(end));
      if (fails(std::as_const(shorter))) items = std::move(shorter);
    }
    if (stretch == 1 && items.size() == before) return items;
    stretch = std::max<std::size_t>(stretch / 2, 1);
  }
}

}  // namespace aunar::sim
