#include "sequence/run_index.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>

namespace aunar::detail {
namespace {

constexpr std::size_t most_runs_in_a_page = 512;
// A page grows by little, since its spare room counts against every run.
constexpr std::size_t most_spare_runs = 32;

/// The number of the first `size` indexes that are early, which all come before the others. It takes O(log) of how far
/// that is from `guess`.
template <class IsEarly>
std::size_t count_early(std::size_t size, std::size_t guess, const IsEarly& is_early) noexcept {
  std::size_t low = 0;
  std::size_t high = size;
  for (std::size_t step = 1, probe = guess; low < high; step *= 2) {
    if (probe < low || probe >= high) {
      probe = low + ((high - low) / 2);
      step = size;
    }
    if (is_early(probe)) {
      low = probe + 1;
      probe += step;
    } else {
      high = probe;
      probe -= step;
    }
  }
  return low;
}

}  // namespace

RunIndex::Position RunIndex::first_after(Dot dot) const noexcept {
  if (empty()) return {};
  if (last().first() <= dot) return {pages_.size() - 1, pages_.back().runs.size()};
  const auto starts_early = [&](RunId run) { return pool_[run].first() <= dot; };
  std::size_t page = count_early(pages_.size(), pages_.size(), [&](std::size_t i) { return pages_[i].hint <= dot; });
  for (page -= page > 0 ? 1 : 0;;) {
    const std::vector<RunId>& runs = pages_[page].runs;
    // Runs are mostly of like lengths, so the page's share of the counters tells where to look.
    const Dot from = pages_[page].hint;
    const Dot to = page + 1 < pages_.size() ? pages_[page + 1].hint : last().first();
    const bool spans_it = from.writer == to.writer && from <= dot && dot < to;
    const std::uint64_t guess =
        spans_it ? (dot.counter - from.counter) * runs.size() / (to.counter - from.counter) : runs.size();
    const std::size_t slot =
        count_early(runs.size(), static_cast<std::size_t>(guess), [&](std::size_t i) { return starts_early(runs[i]); });
    if (slot == 0 && page > 0) {
      --page;
    } else if (slot == runs.size() && page + 1 < pages_.size() && starts_early(pages_[page + 1].runs.front())) {
      ++page;
    } else {
      return {page, slot};
    }
  }
}

void RunIndex::insert(std::span<const RunId> runs) {
  const Position at = first_after(pool_[runs.front()].first());
  const auto slot = static_cast<std::ptrdiff_t>(at.slot);
  std::vector<RunId> mixed;
  if (!empty()) {
    std::vector<RunId>& own = pages_[at.page].runs;
    if (const std::size_t size = own.size() + runs.size(); size <= most_runs_in_a_page) {
      if (size > own.capacity()) own.reserve(size + std::min(size, most_spare_runs));
      own.insert(own.begin() + slot, runs.begin(), runs.end());
      if (slot == 0) pages_[at.page].hint = pool_[runs.front()].first();
      return;
    }
    // At the very end they start a page. Elsewhere they and that page's runs are shared out evenly, or else runs that
    // came in falling order would each get a page of their own.
    if (at.slot < own.size() || at.page + 1 < pages_.size()) {
      mixed = own;
      mixed.insert(mixed.begin() + slot, runs.begin(), runs.end());
      runs = mixed;
    }
  }
  std::vector<Page> made((runs.size() + most_runs_in_a_page - 1) / most_runs_in_a_page);
  for (std::size_t i = 0; i < made.size(); ++i) {
    const std::span share = runs.first(runs.size() / (made.size() - i));
    made[i] = {pool_[share.front()].first(), {share.begin(), share.end()}};
    runs = runs.subspan(share.size());
  }
  const auto after = pages_.begin() + static_cast<std::ptrdiff_t>(empty() ? 0 : at.page + 1);
  pages_.insert(after, std::make_move_iterator(made.begin() + (mixed.empty() ? 0 : 1)),
                std::make_move_iterator(made.end()));
  if (!mixed.empty()) pages_[at.page] = std::move(made.front());
}

void RunIndex::erase(const Run& run) noexcept {
  std::ranges::replace(recent_, &run, nullptr);
  const Position after = first_after(run.first());
  auto& [hint, runs] = pages_[after.page];
  assert(after.slot > 0 && runs[after.slot - 1] == run.id());
  runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(after.slot - 1));
  if (runs.empty()) return (void)pages_.erase(pages_.begin() + static_cast<std::ptrdiff_t>(after.page));
  if (after.slot == 1) hint = pool_[runs.front()].first();
}

}  // namespace aunar::detail
