// The calls of `Sequence` that change the shape of the Fugue tree.

#include "sequence/sequence.hpp"

#include <algorithm>
#include <cassert>
#include <memory>
#include <vector>

namespace aunar::detail {

void Sequence::add(const Items& items, bool shown) {
  if (is_text_) shown = !items.hollow;
  if (items.text.empty() || items.dots.length <= longest_text_run) {
    add_run(items, shown);
    if (!loose_.empty()) adopt(items.dots);
    return;
  }
  Slicer slicer(items);
  for (std::uint64_t done = 0; done < items.dots.length; done += longest_text_run) {
    add(slicer.take({items.dots.first + done, std::min(longest_text_run, items.dots.length - done)}));
  }
}

void Sequence::add_run(const Items& items, bool shown) {
  assert(index_.find(items.dots.first) == nullptr && index_.find(items.dots.last()) == nullptr);
  assert(items.anchor.parent || items.anchor.side == Side::right);
  Run* const host = host_of(items.anchor);
  if (host != nullptr && host->closes > 0 && can_absorb(*host, items, shown)) {
    host->items.text += items.text;
    host->items.dots.length += items.dots.length;
    index_.remember(*host);
    if (!shown) return;
    if (host != sought_) sought_ = nullptr;
    return OrderTree::grow_by(*host, extent_of(items));
  }
  auto owned = std::make_unique<Run>();
  owned->items = items;
  owned->sequence = this;
  owned->shown = shown;
  owned->loose = host == nullptr && owned->items.anchor.parent;
  measure(*owned);
  std::set<std::pair<Dot, Dot>> loose;
  if (owned->loose) loose.emplace(owned->items.anchor.parent, owned->first());
  order_.insert(*owned, gap_for(host, owned->anchor(), owned->first()));
  Run& run = *owned.release();
  index_.insert(run);
  index_.remember(run);
  by_anchor_.insert(run);
  loose_.merge(loose);
}

/// The run that an item at `anchor` hangs from, split so that the parent is at its edge; or null if it is absent.
Run* Sequence::host_of(const Anchor& anchor) {
  Run* const run = anchor.parent ? find(anchor.parent) : nullptr;
  if (run == nullptr) return nullptr;
  if (anchor.side == Side::left) return anchor.parent == run->first() ? run : &split(*run, anchor.parent);
  if (anchor.parent != run->items.dots.last()) split(*run, anchor.parent + 1);
  return run;
}

Run* Sequence::child_after(const Anchor& anchor, Dot dot) noexcept {
  const auto child = by_anchor_.upper_bound({anchor, dot});
  return child != by_anchor_.end() && child->anchor() == anchor ? &*child : nullptr;
}

Sequence::Gap Sequence::gap_for(Run* host, const Anchor& anchor, Dot dot) noexcept {
  const bool childless = host != nullptr && (anchor.side == Side::left ? host->opens : host->closes) > 0;
  if (Run* const sibling = childless ? nullptr : child_after(anchor, dot)) {
    const auto [start, brackets] = order_.subtree_start(*sibling);
    return {.after = OrderTree::previous(*start), .lender = start, .opens = brackets - 1};
  }
  if (host == nullptr) return {.after = order_.last()};
  if (anchor.side == Side::left) return {.after = OrderTree::previous(*host), .lender = host, .opens = host->opens};
  const auto [end, brackets] = OrderTree::subtree_end(*host);
  return {.after = end, .lender = end, .closes = brackets};
}

void Sequence::fill(const Gap& gap, OrderTree::Leaf& start, OrderTree::Leaf& end) noexcept {
  if (gap.lender == nullptr) return;
  OrderTree::add_brackets(*gap.lender, -gap.opens, -gap.closes);
  OrderTree::add_brackets(start, gap.opens, 0);
  OrderTree::add_brackets(end, 0, gap.closes);
}

/// Hands the ancestors' brackets to the leaves around the subtree, so that it can go. Returns its first and last leaf.
std::pair<OrderTree::Leaf*, OrderTree::Leaf*> Sequence::detach(Run& run) noexcept {
  const auto [start, opens] = order_.subtree_start(run);
  const auto [end, closes] = OrderTree::subtree_end(run);
  if (opens > 1) fill({.lender = start, .opens = opens - 1}, *OrderTree::next(*end), *end);
  if (closes > 1) fill({.lender = end, .closes = closes - 1}, *start, *OrderTree::previous(*start));
  return {start, end};
}

/// Moves `run` and its subtree to hang from `host`, or loose if that is null.
void Sequence::rehang(Run& run, Run* host) {
  assert(run.sequence == this && host != &run && (host == nullptr || host->sequence == this));
  const std::pair waiting{run.items.anchor.parent, run.first()};
  if (host == nullptr) loose_.insert(waiting);
  sought_ = nullptr;
  const auto [start, end] = detach(run);
  const Gap gap = gap_for(host, host != nullptr ? run.items.anchor : Anchor{}, run.first());
  try {
    order_.move(*start, *end, gap.after);
  } catch (...) {
    fill(gap_for(run.loose ? nullptr : find(run.items.anchor.parent), run.anchor(), run.first()), *start, *end);
    if (host == nullptr) loose_.erase(waiting);
    throw;
  }
  fill(gap, *start, *end);
  by_anchor_.erase(by_anchor_.iterator_to(run));
  run.loose = host == nullptr;
  by_anchor_.insert(run);
  if (host != nullptr) loose_.erase(waiting);
  ++reorderings_;
}

/// Hangs the loose runs that were waiting for these parents.
void Sequence::adopt(DotRange parents) {
  const std::vector<std::pair<Dot, Dot>> orphans(loose_.lower_bound({parents.first, {}}),
                                                 loose_.lower_bound({parents.end(), {}}));
  if (orphans.empty()) return;
  for (const auto& [parent, orphan] : orphans) seek_parent(orphan);
  absorb_next(find(parents.last()));
}

void Sequence::seek_parent(Dot orphan) {
  cut_.erase(orphan);
  Run& run = *find(orphan);
  Run* const host = host_of(run.items.anchor);
  if (host == nullptr) return;
  const bool makes_cycle = !OrderTree::precedes(*host, *order_.subtree_start(run).leaf) &&
                           !OrderTree::precedes(*OrderTree::subtree_end(run).leaf, *host);
  if (makes_cycle) {
    Run* least = &run;
    for (Run* member = host; member != &run; member = find(member->items.anchor.parent)) {
      if (member->first() < least->first()) least = member;
    }
    cut_.insert(least->first());
    if (least == &run) return;
    rehang(*least, nullptr);
  }
  rehang(run, host);
}

void Sequence::remove(DotRange dots) {
  Ranges held;
  index_.each_in(dots, [&](const Slice& slice) { held.push_back(slice.dots); });
  // Last first, since a writer's later items hang from its earlier ones.
  for (; !held.empty(); held.pop_back()) {
    Run& run = isolate(*find(held.back().first), held.back());
    for (const Anchor& anchor : {Anchor{run.first(), Side::left}, Anchor{run.items.dots.last()}}) {
      while (Run* const child = child_after(anchor, {})) rehang(*child, nullptr);
    }
    auto* const before = static_cast<Run*>(OrderTree::previous(run));
    detach(run);
    destroy(run);
    if (held.size() == 1) absorb_next(before);
  }
  // A cycle may have lost a member.
  for (const Dot least : std::vector<Dot>(cut_.begin(), cut_.end())) seek_parent(least);
}

}  // namespace aunar::detail
