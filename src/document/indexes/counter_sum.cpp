#include "document/indexes/counter_sum.hpp"

#include <algorithm>
#include <cassert>

#include "causal/ranges.hpp"

namespace aunar::detail {

CounterSum::Entry CounterSum::Entry::of(const Fact& fact) {
  const bool is_floor = fact.tag() == Tag::floor;
  const Floor read = is_floor ? Floor::of(fact) : Floor{Tally::of(fact), fact.dot.counter};
  return {read.tally.beginning, read.reached, is_floor, read.tally.total};
}

template <class Iterator>
std::uint64_t CounterSum::share(Dot beginning, const Iterator& first, Iterator end) noexcept {
  const Entry* newest = nullptr;
  while (end != first && std::prev(end)->beginning == beginning) {
    --end;
    if (newest == nullptr) newest = &*end;
    if (end->is_floor) return newest->total - end->total;
  }
  return newest != nullptr ? newest->total : 0;
}

std::uint64_t CounterSum::of(std::span<const Fact> facts) {
  SmallVector<Entry, 16> entries;
  for (const Fact& fact : facts) entries.push_back(Entry::of(fact));
  if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
  std::uint64_t sum = 0;
  for (auto end = entries.begin(); end != entries.end();) {
    const Dot beginning = (end++)->beginning;
    if (end == entries.end() || end->beginning != beginning) sum += share(beginning, entries.begin(), end);
  }
  return sum;
}

void CounterSum::reserve() {
  if (!spare_) spare_ = entries_.extract(entries_.emplace_hint(entries_.begin()));
}

void CounterSum::add(const Fact& fact) noexcept {
  assert(spare_);
  const Dot beginning = (spare_.value() = Entry::of(fact)).beginning;
  const auto end = entries_.lower_bound({beginning + 1});
  value_ -= share(beginning, entries_.begin(), end);
  entries_.insert(end, std::move(spare_));
  value_ += share(beginning, entries_.begin(), end);
}

void CounterSum::remove(const Fact& fact) noexcept {
  const Entry entry = Entry::of(fact);
  const auto end = entries_.lower_bound({entry.beginning + 1});
  value_ -= share(entry.beginning, entries_.begin(), end);
  spare_ = entries_.extract(*std::prev(end) == entry ? std::prev(end) : entries_.find(entry));
  value_ += share(entry.beginning, entries_.begin(), end);
}

}  // namespace aunar::detail
