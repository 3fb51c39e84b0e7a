#include "document/import/subsequence.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace aunar::detail {
namespace {

using Entries = std::span<const std::uint64_t>;

constexpr std::ptrdiff_t most_differences = 1024;

/// Matches the entries that both start or end with, and returns what is left between.
Gap match_ends(Entries a, Entries b, Matching& matching) {
  Gap gap{0, a.size(), 0, b.size()};
  const auto both_left = [&] { return gap.old_begin < gap.old_end && gap.new_begin < gap.new_end; };
  while (both_left() && a[gap.old_begin] == b[gap.new_begin]) matching[gap.old_begin++] = gap.new_begin++;
  while (both_left() && a[gap.old_end - 1] == b[gap.new_end - 1]) matching[--gap.old_end] = --gap.new_end;
  return gap;
}

/// Myers's greedy search. Says whether it found the shortest edit within `most_differences`.
bool match_shortest_edit(Entries a, Entries b, const Gap& gap, Matching& matching) {
  const auto n = static_cast<std::ptrdiff_t>(gap.old_end - gap.old_begin);
  const auto m = static_cast<std::ptrdiff_t>(gap.new_end - gap.new_begin);
  if (n == 0 || m == 0) return true;
  // How far along `a` each diagonal k = x - y reaches with d differences.
  std::vector<std::ptrdiff_t> reaches;
  const auto reach = [&](std::ptrdiff_t d, std::ptrdiff_t k) { return reaches[(d * (d + 1) / 2) + ((k + d) / 2)]; };
  const auto came_from = [&](std::ptrdiff_t d, std::ptrdiff_t k) {
    return k == -d || (k != d && reach(d - 1, k - 1) < reach(d - 1, k + 1)) ? k + 1 : k - 1;
  };
  const auto start = [&](std::ptrdiff_t d, std::ptrdiff_t k) -> std::ptrdiff_t {
    return d == 0 ? 0 : reach(d - 1, came_from(d, k)) + (came_from(d, k) < k ? 1 : 0);
  };
  for (std::ptrdiff_t d = 0; d <= most_differences; ++d) {
    for (std::ptrdiff_t k = -d; k <= d; k += 2) {
      std::ptrdiff_t x = start(d, k);
      while (x < n && x - k < m && a[gap.old_begin + x] == b[gap.new_begin + x - k]) ++x;
      reaches.push_back(x);
      if (x < n || x - k < m) continue;
      for (; d >= 0; --d) {
        for (x = start(d, k); x < reach(d, k); ++x) matching[gap.old_begin + x] = gap.new_begin + x - k;
        if (d > 0) k = came_from(d, k);
      }
      return true;
    }
  }
  return false;
}

}  // namespace

Matching match_equal(Entries old_entries, Entries new_entries) {
  Matching matching(old_entries.size(), unmatched);
  const Gap gap = match_ends(old_entries, new_entries, matching);
  if (match_shortest_edit(old_entries, new_entries, gap, matching)) return matching;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> occurrences;
  for (std::size_t i = gap.new_end; i-- > gap.new_begin;) occurrences[new_entries[i]].push_back(i);
  for (std::size_t i = gap.old_begin; i < gap.old_end; ++i) {
    const auto left = occurrences.find(old_entries[i]);
    if (left == occurrences.end() || left->second.empty()) continue;
    matching[i] = left->second.back();
    left->second.pop_back();
  }
  return keep_in_order(matching);
}

Matching keep_in_order(const Matching& matching) {
  // The old index that ends the best subsequence of each length, and the one before each.
  std::vector<std::size_t> ends;
  std::vector<std::size_t> before(matching.size(), unmatched);
  for (std::size_t i = 0; i < matching.size(); ++i) {
    if (matching[i] == unmatched) continue;
    const auto end = std::ranges::lower_bound(ends, matching[i], {}, [&](std::size_t old) { return matching[old]; });
    if (end != ends.begin()) before[i] = *std::prev(end);
    (end == ends.end() ? ends.emplace_back() : *end) = i;
  }
  Matching kept(matching.size(), unmatched);
  for (std::size_t i = ends.empty() ? unmatched : ends.back(); i != unmatched; i = before[i]) kept[i] = matching[i];
  return kept;
}

Matching match_positions(std::size_t size) {
  Matching matching(size);
  std::iota(matching.begin(), matching.end(), 0);
  return matching;
}

Matching inverse_of(const Matching& matching, std::size_t new_size) {
  Matching inverse(new_size, unmatched);
  for (std::size_t i = 0; i < matching.size(); ++i) {
    if (matching[i] != unmatched) inverse[matching[i]] = i;
  }
  return inverse;
}

std::vector<Gap> gaps_of(const Matching& in_order, std::size_t new_size) {
  std::vector<Gap> gaps;
  Gap gap{};
  for (std::size_t i = 0; i <= in_order.size(); ++i) {
    if (i < in_order.size() && in_order[i] == unmatched) continue;
    gap.old_end = i;
    gap.new_end = i < in_order.size() ? in_order[i] : new_size;
    if (gap.old_begin < gap.old_end || gap.new_begin < gap.new_end) gaps.push_back(gap);
    gap = {i + 1, 0, gap.new_end + 1, 0};
  }
  return gaps;
}

}  // namespace aunar::detail
