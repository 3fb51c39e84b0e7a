#include "document/indexes/fact_list.hpp"

#include <algorithm>
#include <cstring>

namespace aunar::detail {
namespace {

constexpr std::size_t facts_in_a_page = 64;

bool fact_shows(const Fact& fact) noexcept { return fact.tag() != Tag::extension; }

}  // namespace

FactList::Page& FactList::page_for(Dot dot) const noexcept {
  if (!many_) return few_;
  const auto starts_later = [](Dot one, const Page& page) { return one < page.front().dot; };
  return *std::prev(std::upper_bound(many_->pages.begin() + 1, many_->pages.end(), dot, starts_later));
}

bool FactList::any_shows() const noexcept { return many_ ? many_->showing > 0 : std::ranges::any_of(few_, fact_shows); }

const Fact* FactList::before(Dot dot) const noexcept {
  const Page* page = &page_for(dot);
  const auto found = std::ranges::lower_bound(*page, dot, {}, &Fact::dot);
  if (found != page->begin()) return &*std::prev(found);
  return many_ && page != many_->pages.data() ? &(page - 1)->back() : nullptr;
}

void FactList::reserve(Dot dot) {
  if (!many_ && few_.size() == facts_in_a_page) {
    auto many = std::make_unique<Pages>();
    many->size = few_.size();
    many->showing = static_cast<std::size_t>(std::ranges::count_if(few_, fact_shows));
    many->pages.push_back(std::move(few_));
    many_ = std::move(many);
  }
  Page& page = page_for(dot);
  if (page.size() < page.capacity()) return;
  if (page.size() < facts_in_a_page) return page.reserve(std::max<std::size_t>(2, 2 * page.size()));

  // A writer's facts come in order, and then leave full pages behind.
  const std::ptrdiff_t moved = page.back().dot < dot ? 1 : facts_in_a_page / 2;
  Page room;
  room.reserve(facts_in_a_page);
  const auto tail = many_->pages.insert(many_->pages.begin() + (&page - many_->pages.data()) + 1, std::move(room));
  Page& head = *std::prev(tail);
  std::move(head.end() - moved, head.end(), std::back_inserter(*tail));
  head.erase(head.end() - moved, head.end());
}

void FactList::add(Fact fact) noexcept {
  if (many_) {
    ++many_->size;
    many_->showing += fact_shows(fact) ? 1 : 0;
  }
  Page& page = page_for(fact.dot);
  const auto index = std::ranges::lower_bound(page, fact.dot, {}, &Fact::dot) - page.begin();
  const Fact* const last = &page.emplace_back();
  // No fact points to itself, so they can move as bytes, over the blank one.
  Fact* const place = page.data() + index;
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): see above.
  std::memmove(static_cast<void*>(place + 1), place, static_cast<std::size_t>(last - place) * sizeof(Fact));
  std::construct_at(place, std::move(fact));
}

Fact FactList::take(Dot dot) noexcept {
  Page& page = page_for(dot);
  const auto position = std::ranges::lower_bound(page, dot, {}, &Fact::dot);
  Fact fact = std::move(*position);
  page.erase(position);
  if (!many_) return fact;
  --many_->size;
  many_->showing -= fact_shows(fact) ? 1 : 0;
  if (page.empty()) many_->pages.erase(many_->pages.begin() + (&page - many_->pages.data()));
  if (many_->size == 0) many_ = nullptr;
  return fact;
}

}  // namespace aunar::detail
