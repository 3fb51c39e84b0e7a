#include "document/indexes/fact_list.hpp"

#include <aunar/causal/search.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace aunar::detail {
namespace {

// Reading so many costs about as much as an edit does.
constexpr std::size_t most_facts_unpaged = 16;
constexpr std::size_t facts_in_a_page = 64;

bool fact_shows(const Fact& fact) noexcept { return fact.tag() != Tag::extension; }

/// 1 if both are there and differ. Markers that own themselves are spelt alike, and are of different containers.
std::size_t count_unlike(const Fact* left, const Fact* right) noexcept {
  if (left == nullptr || right == nullptr) return 0;
  return left->payload != right->payload || left->owns_container() ? 1 : 0;
}

/// Of the first fact whose dot is not less.
std::size_t index_in(const FactView::Page& page, Dot dot) noexcept {
  return first_not(page.begin(), page.end(), [&](const Fact& fact) { return is_less(fact.dot, dot); }) - page.begin();
}

}  // namespace

FactView FactView::last_if_alike() const noexcept {
  if (many_ != nullptr) return many_->unlike == 0 ? FactView(&many_->pages.back().back(), 1) : *this;
  const Fact* const last = begin_.at_ + size() - 1;
  for (const Fact* fact = begin_.at_; fact != last; ++fact) {
    if (count_unlike(fact, last) != 0) return *this;
  }
  return {last, 1};
}

std::uint64_t FactView::count() const {
  return many_ != nullptr ? many_->sum->value() : CounterSum::of({begin_.at_, size()});
}

FactList::Page& FactList::page_for(Dot dot) const noexcept {
  if (!many_) return few_;
  const auto second = many_->starts.begin() + 1;
  return many_->pages[first_not(second, many_->starts.end(), [&](Dot start) { return !is_less(dot, start); }) - second];
}

bool FactList::any_shows() const noexcept { return many_ ? many_->showing > 0 : std::ranges::any_of(few_, fact_shows); }

const Fact* FactList::before(Dot dot) const noexcept {
  const Page* page = &page_for(dot);
  if (const std::size_t index = index_in(*page, dot)) return &(*page)[index - 1];
  return many_ && page != many_->pages.data() ? &(page - 1)->back() : nullptr;
}

std::size_t FactList::unlike_at(const Page& page, std::size_t index) const noexcept {
  const Fact* const fact = &page[index];
  const Fact* before = index > 0 ? fact - 1 : nullptr;
  const Fact* after = index + 1 < page.size() ? fact + 1 : nullptr;
  if (before == nullptr && &page != &many_->pages.front()) before = &(&page - 1)->back();
  if (after == nullptr && &page != &many_->pages.back()) after = (&page + 1)->data();
  return count_unlike(before, fact) + count_unlike(fact, after) - count_unlike(before, after);
}

void FactList::start_pages() {
  auto many = std::make_unique<FactView::Many>();
  if (few_[0].tag() == Tag::tally || few_[0].tag() == Tag::floor) many->sum = std::make_unique<CounterSum>();
  const Fact* before = nullptr;
  for (const Fact& fact : few_) {
    ++many->size;
    many->showing += fact_shows(fact) ? 1 : 0;
    many->unlike += count_unlike(std::exchange(before, &fact), &fact);
    if (!many->sum) continue;
    many->sum->reserve();
    many->sum->add(fact);
  }
  many->starts.emplace_back();
  many->pages.push_back(std::move(few_));
  many_ = std::move(many);
}

void FactList::reserve(Dot dot) {
  if (!many_ && few_.size() == most_facts_unpaged) start_pages();
  if (many_ && many_->sum) many_->sum->reserve();
  Page& page = page_for(dot);
  if (many_ && many_->pages.size() > most_pages_cached) prefetch(page);
  if (page.size() < page.capacity()) return;
  if (page.size() < facts_in_a_page) return page.reserve(std::max<std::size_t>(2, 2 * page.size()));

  // A writer's facts come in order, and then leave full pages behind.
  const std::ptrdiff_t moved = page.back().dot < dot ? 1 : facts_in_a_page / 2;
  const std::ptrdiff_t next = &page - many_->pages.data() + 1;
  Page room;
  room.reserve(facts_in_a_page);
  many_->starts.reserve(std::bit_ceil(many_->starts.size() + 1));
  const auto tail = many_->pages.insert(many_->pages.begin() + next, std::move(room));
  Page& head = *std::prev(tail);
  std::move(head.end() - moved, head.end(), std::back_inserter(*tail));
  head.erase(head.end() - moved, head.end());
  many_->starts.insert(many_->starts.begin() + next, tail->front().dot);
}

void FactList::add(Fact fact) noexcept {
  Page& page = page_for(fact.dot);
  const std::size_t index = index_in(page, fact.dot);
  const Fact* const last = &page.emplace_back();
  // No fact points to itself, so they can move as bytes, over the blank one.
  Fact* const place = page.data() + index;
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): see above.
  std::memmove(static_cast<void*>(place + 1), place, static_cast<std::size_t>(last - place) * sizeof(Fact));
  std::construct_at(place, std::move(fact));
  if (!many_) return;
  ++many_->size;
  many_->showing += fact_shows(*place) ? 1 : 0;
  many_->unlike += unlike_at(page, index);
  if (many_->sum) many_->sum->add(*place);
}

Fact FactList::take(Dot dot) noexcept {
  Page& page = page_for(dot);
  const std::size_t index = index_in(page, dot);
  if (many_) many_->unlike -= unlike_at(page, index);
  Fact fact = std::move(page[index]);
  page.erase(page.begin() + static_cast<std::ptrdiff_t>(index));
  if (!many_) return fact;
  --many_->size;
  many_->showing -= fact_shows(fact) ? 1 : 0;
  if (many_->sum) many_->sum->remove(fact);
  if (page.empty()) {
    const std::ptrdiff_t gone = &page - many_->pages.data();
    many_->pages.erase(many_->pages.begin() + gone);
    many_->starts.erase(many_->starts.begin() + gone);
  }
  if (many_->size == 0) many_ = nullptr;
  return fact;
}

}  // namespace aunar::detail
