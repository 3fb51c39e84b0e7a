#include "sequence/run_index.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>

namespace aunar::detail {
namespace {

constexpr std::size_t most_runs_in_a_page = 512;
// A page grows by little, since its spare room counts against every run.
constexpr std::size_t most_spare_runs = 32;

}  // namespace

RunIndex::Position RunIndex::first_after(Dot dot) const noexcept {
  if (empty()) return {};
  if (last().first() <= dot) return {pages_.size() - 1, pages_.back().size()};
  const auto starts_later = [&](Dot one, RunId run) { return one < pool_[run].first(); };
  const auto page_starts_later = [&](Dot one, const Page& page) { return starts_later(one, page.front()); };
  const auto page = std::prev(std::upper_bound(pages_.begin() + 1, pages_.end(), dot, page_starts_later));
  const auto slot = std::upper_bound(page->begin(), page->end(), dot, starts_later);
  return {static_cast<std::size_t>(page - pages_.begin()), static_cast<std::size_t>(slot - page->begin())};
}

void RunIndex::insert(std::span<const RunId> runs) {
  const Position at = first_after(pool_[runs.front()].first());
  const auto page = pages_.begin() + static_cast<std::ptrdiff_t>(at.page);
  const auto slot = static_cast<std::ptrdiff_t>(at.slot);
  if (const std::size_t size = runs.size() + (empty() ? 0 : page->size()); !empty() && size <= most_runs_in_a_page) {
    if (size > page->capacity()) page->reserve(size + std::min(size, most_spare_runs));
    page->insert(page->begin() + slot, runs.begin(), runs.end());
    return;
  }

  // At a page's end they start the next. Elsewhere they and that page's runs are shared out evenly.
  const bool follows = empty() || at.slot == page->size();
  Page mixed;
  if (!follows) {
    mixed = *page;
    mixed.insert(mixed.begin() + slot, runs.begin(), runs.end());
    runs = mixed;
  }
  std::vector<Page> made((runs.size() + most_runs_in_a_page - 1) / most_runs_in_a_page);
  for (std::size_t i = 0; i < made.size(); ++i) {
    const std::span share = runs.first(runs.size() / (made.size() - i));
    made[i].assign(share.begin(), share.end());
    runs = runs.subspan(share.size());
  }
  const auto fresh = std::make_move_iterator(made.begin() + (follows ? 0 : 1));
  pages_.insert(empty() ? page : page + 1, fresh, std::make_move_iterator(made.end()));
  if (!follows) pages_[at.page] = std::move(made.front());
}

void RunIndex::erase(const Run& run) noexcept {
  std::ranges::replace(recent_, &run, nullptr);
  const Position after = first_after(run.first());
  Page& page = pages_[after.page];
  assert(after.slot > 0 && page[after.slot - 1] == run.id());
  page.erase(page.begin() + static_cast<std::ptrdiff_t>(after.slot - 1));
  if (page.empty()) pages_.erase(pages_.begin() + static_cast<std::ptrdiff_t>(after.page));
}

}  // namespace aunar::detail
