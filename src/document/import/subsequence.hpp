#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace aunar::detail {

/// For each entry of an old sequence, its index in a new one, or `unmatched`.
using Matching = std::vector<std::size_t>;
inline constexpr std::size_t unmatched = std::numeric_limits<std::size_t>::max();

/// A longest common subsequence (Myers), for sequences that differ in up to about a thousand places. Past that it
/// pairs each entry's occurrences in turn and keeps the most that are in order, in O(n log n), which is still a longest
/// one where entries are distinct.
[[nodiscard]] Matching match_equal(std::span<const std::uint64_t> old_entries,
                                   std::span<const std::uint64_t> new_entries);

/// Each entry with the one at its own index.
[[nodiscard]] Matching match_positions(std::size_t size);

/// For each entry of the new sequence, its index in the old one.
[[nodiscard]] Matching inverse_of(const Matching& matching, std::size_t new_size);

/// The most matches that are in order: a longest increasing subsequence.
[[nodiscard]] Matching keep_in_order(const Matching& matching);

/// A stretch of unmatched entries on either side, between two matches that are in order.
struct Gap {
  std::size_t old_begin, old_end, new_begin, new_end;

  [[nodiscard]] std::size_t old_size() const noexcept { return old_end - old_begin; }
  [[nodiscard]] std::size_t new_size() const noexcept { return new_end - new_begin; }
};
[[nodiscard]] std::vector<Gap> gaps_of(const Matching& in_order, std::size_t new_size);

}  // namespace aunar::detail
