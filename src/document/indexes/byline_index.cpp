#include "document/indexes/byline_index.hpp"

namespace aunar::detail {
namespace {

// One writer's bylines do not overlap. Those of replicas that each undid one removal do, and so many are tried.
constexpr int most_overlapping_bylines = 8;

}  // namespace

void BylineIndex::add(const Fact& fact) {
  std::optional<Byline> byline = Byline::of(fact);
  if (!byline) return;
  const auto [entry, added] = entries_.emplace(fact.dot, Entry{std::move(*byline), fact.dot, {}, {}});
  if (!added) return;
  try {
    for (const DotRange& dots : entry->second.dots) ranges_.emplace(dots, fact.dot);
    witnesses_.emplace(Dot{}, fact.dot);
  } catch (...) {
    remove(fact.dot);
    throw;
  }
}

void BylineIndex::remove(Dot note) noexcept {
  const auto entry = entries_.find(note);
  if (entry == entries_.end()) return;
  for (const DotRange& dots : entry->second.dots) ranges_.erase({dots, note});
  witnesses_.erase({entry->second.witness, note});
  entries_.erase(entry);
}

const BylineIndex::Entry* BylineIndex::covering(Dot dot) const noexcept {
  auto range = ranges_.lower_bound({{dot + 1, 0}, {}});
  for (int tried = 0; tried < most_overlapping_bylines && range != ranges_.begin(); ++tried) {
    if ((--range)->first.contains(dot)) return &entries_.find(range->second)->second;
  }
  return nullptr;
}

void BylineIndex::each_part(DotRange dots, FunctionRef<void(DotRange, const Entry*)> visit) const {
  for (Dot dot = dots.first; dot < dots.end();) {
    const Entry* const entry = covering(dot);
    const auto next = ranges_.lower_bound({{dot + 1, 0}, {}});
    Dot end = next != ranges_.end() ? std::min(dots.end(), next->first.first) : dots.end();
    if (entry != nullptr) end = std::min(end, std::ranges::upper_bound(entry->dots, dot, {}, &DotRange::end)->end());
    visit({dot, end.counter - dot.counter}, entry);
    dot = end;
  }
}

const BylineIndex::Entry* BylineIndex::last_by(Writer writer) const noexcept {
  const auto before = std::make_reverse_iterator(entries_.lower_bound({writer, counter_limit}));
  return before != entries_.rend() && before->first.writer == writer ? &before->second : nullptr;
}

void BylineIndex::doubt(DotRange lost) noexcept {
  for (auto at = witnesses_.lower_bound({lost.first, {}}); at != witnesses_.end() && at->first < lost.end();) {
    auto witness = witnesses_.extract(at++);
    entries_.find(witness.value().second)->second.witness = witness.value().first = {};
    witnesses_.insert(std::move(witness));
  }
}

const BylineIndex::Entry* BylineIndex::next_in_doubt(Dot after) const noexcept {
  const auto next = witnesses_.upper_bound({{}, after});
  return next != witnesses_.end() && !next->first ? &entries_.find(next->second)->second : nullptr;
}

void BylineIndex::vouch(Dot note, Dot witness) noexcept {
  auto doubted = witnesses_.extract({{}, note});
  Entry& entry = entries_.find(note)->second;
  entry.former_witness = entry.witness = doubted.value().first = witness;
  if (witness) witnesses_.insert(std::move(doubted));
}

}  // namespace aunar::detail
