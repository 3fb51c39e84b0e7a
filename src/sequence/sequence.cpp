// The calls of `Sequence` that change the shape of the Fugue tree.

#include "sequence/sequence.hpp"

#include <algorithm>
#include <cassert>
#include <vector>

namespace aunar::detail {

const Sequence::Rare& Sequence::rare() const noexcept {
  static const Rare none;
  return rare_ ? *rare_ : none;
}

Sequence::Rare& Sequence::make_rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

void Sequence::add(const ItemsView& items, bool shown) {
  if (is_text_) shown = !items.hollow;
  if (items.text.empty() || items.dots.length <= longest_text_run) {
    add_run(items, shown);
    if (has_loose_runs()) adopt(items.dots);
    return;
  }
  reserve_content(items.text.size());
  Slicer slicer(items);
  for (std::uint64_t done = 0; done < items.dots.length; done += longest_text_run) {
    add(slicer.view({items.dots.first + done, std::min(longest_text_run, items.dots.length - done)}));
  }
}

void Sequence::add_run(const ItemsView& items, bool shown) {
  assert(index_.find(items.dots.first) == nullptr && index_.find(items.dots.last()) == nullptr);
  assert(items.anchor.parent || items.anchor.side == Side::right);
  Run* const host = host_of(items.anchor);
  if (host != nullptr && host->closes() > 0 && can_absorb(*host, items, shown)) {
    index_.remember(*host);
    return extend(*host, items.dots.length, items.text);
  }

  RunPool::Owned run = index_.pool().make(*this, items.dots.first, items.anchor);
  run->shown_ = shown;
  run->loose_ = host == nullptr && items.anchor.parent;
  const auto [anchor, dot] = as_sibling(*run);
  std::set<Sibling> sibling;
  std::set<std::pair<Dot, Dot>> loose;
  if (list_children(host, anchor)) sibling.emplace(anchor, dot);
  if (run->loose()) loose.emplace(items.anchor.parent, dot);
  if (run->loose()) make_rare();
  const Gap gap = gap_for(host, anchor, dot);
  reserve_content(content_size(items));
  put_content(*run, items);
  index_.insert(*run);
  try {
    order_.reserve(gap.after);
  } catch (...) {
    index_.erase(*run);
    throw;
  }
  order_.insert(*run, gap);
  if (shown) sought_ = nullptr;
  index_.remember(*run.release());
  ++run_count_;
  if (!sibling.empty()) rare_->siblings.merge(sibling);
  if (!loose.empty()) rare_->loose.merge(loose);
}

/// The run that an item at `anchor` hangs from, split so that the parent is at its edge; or null if it is absent.
Run* Sequence::host_of(const Anchor& anchor) {
  Run* const run = anchor.parent ? find(anchor.parent) : nullptr;
  if (run == nullptr) return nullptr;
  if (anchor.side == Side::left) return anchor.parent == run->first() ? run : &split(*run, anchor.parent);
  if (anchor.parent != run->dots().last()) split(*run, anchor.parent + 1);
  return run;
}

/// Says whether anything hangs at an anchor of `host` or the root, and has `child_after` know of all that does.
bool Sequence::list_children(Run* host, const Anchor& anchor) {
  if (host != nullptr ? (anchor.side == Side::left ? host->opens() : host->closes()) > 0 : empty()) return false;
  if (child_after(anchor, {}) == nullptr)
    make_rare().siblings.emplace(anchor, order_.first_child(host, anchor.side).first());
  return true;
}

Run* Sequence::child_after(const Anchor& anchor, Dot dot) const noexcept {
  if (!rare_) return nullptr;
  const auto child = rare_->siblings.upper_bound({anchor, dot});
  return child != rare_->siblings.end() && child->first == anchor ? find(child->second) : nullptr;
}

/// The anchor's children are listed.
Sequence::Gap Sequence::gap_for(Run* host, const Anchor& anchor, Dot dot) noexcept {
  const bool childless = host != nullptr && (anchor.side == Side::left ? host->opens() : host->closes()) > 0;
  if (Run* const sibling = childless ? nullptr : child_after(anchor, dot)) {
    const auto [start, brackets] = order_.subtree_start(*sibling);
    return {.after = order_.previous(*start), .lender = start, .opens = brackets - 1};
  }
  if (host == nullptr) return {.after = order_.last()};
  if (anchor.side == Side::left) return {.after = order_.previous(*host), .lender = host, .opens = host->opens()};
  const auto [end, brackets] = order_.subtree_end(*host);
  return {.after = end, .lender = end, .closes = brackets};
}

void Sequence::fill(const Gap& gap, Run& start, Run& end) noexcept {
  if (gap.lender == nullptr) return;
  order_.add_brackets(*gap.lender, -gap.opens, -gap.closes);
  order_.add_brackets(start, gap.opens, 0);
  order_.add_brackets(end, 0, gap.closes);
}

/// Hands the ancestors' brackets to the runs around the subtree, so that it can go. Returns its first and last run.
std::pair<Run*, Run*> Sequence::detach(Run& run) noexcept {
  const auto [start, opens] = order_.subtree_start(run);
  const auto [end, closes] = order_.subtree_end(run);
  if (opens > 1) fill({.lender = start, .opens = opens - 1}, *order_.next(*end), *end);
  if (closes > 1) fill({.lender = end, .closes = closes - 1}, *start, *order_.previous(*start));
  return {start, end};
}

/// Moves `run` and its subtree to hang from `host`, or loose if that is null.
void Sequence::rehang(Run& run, Run* host) {
  assert(&of(run) == this && host != &run && (host == nullptr || &of(*host) == this));
  Rare& rare = make_rare();
  const Sibling former = as_sibling(run);
  const Anchor anchor = host != nullptr ? run.anchor() : Anchor{};
  std::set<Sibling> sibling;
  std::set<std::pair<Dot, Dot>> loose;
  if (list_children(host, anchor)) sibling.emplace(anchor, run.first());
  if (host == nullptr) loose.emplace(run.anchor().parent, run.first());
  sought_ = nullptr;
  const auto [start, end] = detach(run);
  const Gap gap = gap_for(host, anchor, run.first());
  try {
    order_.move(*start, *end, gap.after);
  } catch (...) {
    fill(gap_for(run.loose() ? nullptr : find(run.anchor().parent), former.first, run.first()), *start, *end);
    throw;
  }
  fill(gap, *start, *end);
  run.loose_ = host == nullptr;
  rare.siblings.erase(former);
  rare.siblings.merge(sibling);
  rare.loose.erase({run.anchor().parent, run.first()});
  rare.loose.merge(loose);
  ++rare.reorderings;
}

/// Hangs the loose runs that were waiting for these parents.
void Sequence::adopt(DotRange parents) {
  const std::vector<std::pair<Dot, Dot>> orphans(rare_->loose.lower_bound({parents.first, {}}),
                                                 rare_->loose.lower_bound({parents.end(), {}}));
  if (orphans.empty()) return;
  for (const auto& [parent, orphan] : orphans) seek_parent(orphan);
  absorb_next(find(parents.last()));
}

void Sequence::seek_parent(Dot orphan) {
  rare_->cut.erase(orphan);
  Run& run = *find(orphan);
  Run* const host = host_of(run.anchor());
  if (host == nullptr) return;
  const bool makes_cycle =
      !order_.precedes(*host, *order_.subtree_start(run).run) && !order_.precedes(*order_.subtree_end(run).run, *host);
  if (makes_cycle) {
    Run* least = &run;
    for (Run* member = host; member != &run; member = find(member->anchor().parent)) {
      if (member->first() < least->first()) least = member;
    }
    rare_->cut.insert(least->first());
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
    for (const Anchor& anchor : {Anchor{run.first(), Side::left}, Anchor{run.dots().last()}}) {
      while (list_children(&run, anchor)) rehang(*child_after(anchor, {}), nullptr);
    }
    Run* const before = order_.previous(run);
    detach(run);
    destroy(run);
    if (held.size() == 1) absorb_next(before);
  }
  // A cycle may have lost a member.
  for (const Dot least : std::vector<Dot>(rare().cut.begin(), rare().cut.end())) seek_parent(least);
  shrink_contents();
}

}  // namespace aunar::detail
