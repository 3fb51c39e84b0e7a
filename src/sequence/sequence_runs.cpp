// The calls of `Sequence` that split and join runs, and change what they hold. None of them changes the order.

#include <memory>

#include "sequence/sequence.hpp"

#include <cassert>

namespace aunar::detail {

bool Sequence::can_absorb(const Run& run, const Items& items, bool shown) const noexcept {
  return run.items.continues_with(items) && run.shown == shown &&
         (items.text.empty() || run.items.dots.length + items.dots.length <= longest_text_run);
}

/// Of items that are shown.
Extent Sequence::extent_of(const Items& items) noexcept {
  const std::uint64_t count = items.dots.length;
  return items.text.size() > count ? Extent::of(items.text) : Extent{count, count, count};
}

void Sequence::measure(Run& run) noexcept {
  const Extent change = (run.shown ? extent_of(run.items) : Extent{}) - run.extent;
  if (change.items != 0 && &run != sought_) sought_ = nullptr;
  OrderTree::grow_by(run, change);
}

/// Returns the new run, which starts at `at` and is the right child of what is left of `run`.
Run& Sequence::split(Run& run, Dot at) {
  assert(run.sequence == this && run.first() < at && at < run.items.dots.end());
  const std::uint64_t kept = at.counter - run.first().counter;
  auto owned = std::make_unique<Run>();
  owned->items = Slice{&run, {at, run.items.dots.length - kept}}.items();
  owned->sequence = this;
  owned->shown = run.shown;
  // The tail opens a subtree that closes where the whole run's does.
  OrderTree::Leaf& end = *OrderTree::subtree_end(run).leaf;
  owned->closes = &end == &run ? 1 : 0;
  order_.insert(*owned, {.after = &run, .lender = &run, .closes = run.closes});
  Run& tail = *owned.release();
  if (&end != &run) OrderTree::add_brackets(end, 0, 1);
  run.items.dots.length = kept;
  run.items.text.resize(run.items.text.size() - tail.items.text.size());
  measure(run);
  measure(tail);
  index_.insert_after(tail, run);
  by_anchor_.insert(tail);
  return tail;
}

/// Whether `tail`, which stands next, goes on from `run`, and nothing else hangs where they meet.
bool Sequence::is_sole_heir(const Run& run, const Run& tail) const noexcept {
  const DotRange dots = run.items.dots;
  if (tail.loose || tail.opens == 0 || tail.first() != dots.end() || tail.anchor() != Anchor{dots.last()}) return false;
  const auto sibling = std::next(by_anchor_.iterator_to(tail));
  return sibling == by_anchor_.end() || sibling->anchor() != tail.anchor();
}

/// The inverse of `split`, where it applies.
void Sequence::absorb_next(Run* run) {
  Run* const tail = run != nullptr ? next(*run) : nullptr;
  if (tail == nullptr || !can_absorb(*run, tail->items, tail->shown) || !is_sole_heir(*run, *tail)) return;
  run->items.text += tail->items.text;
  run->items.dots.length += tail->items.dots.length;
  if (tail->closes > 0) {
    OrderTree::add_brackets(*run, 0, tail->closes - 1);
  } else {
    OrderTree::add_brackets(*OrderTree::subtree_end(*tail).leaf, 0, -1);
  }
  destroy(*tail);
  measure(*run);
}

void Sequence::destroy(Run& run) noexcept {
  sought_ = nullptr;
  if (run.loose) {
    loose_.erase({run.items.anchor.parent, run.first()});
    cut_.erase(run.first());
  }
  by_anchor_.erase(by_anchor_.iterator_to(run));
  index_.erase(run);
  order_.erase(run);
  delete &run;
}

void Sequence::clear() noexcept {
  by_anchor_.clear_and_dispose([this](Run* run) {
    index_.erase(*run);
    delete run;
  });
  order_.clear();
  sought_ = nullptr;
  loose_.clear();
  cut_.clear();
}

/// Returns a run of just those items of `run` that are in `dots`.
Run& Sequence::isolate(Run& run, DotRange dots) {
  Run& inside = run.first() < dots.first ? split(run, dots.first) : run;
  if (dots.end() < inside.items.dots.end()) split(inside, dots.end());
  return inside;
}

template <class Change>
void Sequence::change_runs(DotRange dots, const Change& change) {
  for (Dot from = dots.first; from < dots.end();) {
    Run& run = isolate(*index_.find(from), {from, dots.end().counter - from.counter});
    from = run.items.dots.end();
    change(run);
    measure(run);
    if (from == dots.end()) absorb_next(&run);
    absorb_next(static_cast<Run*>(OrderTree::previous(run)));
  }
}

/// Hollows items at one end of a run by moving its border with a hollow one, if it has one there. That is what a held
/// backspace or delete key does, and it changes no tree.
bool Sequence::hand_to_hollow(DotRange dots) {
  Run& run = *index_.find(dots.first);
  const bool at_start = dots.first == run.first();
  if (dots.length >= run.items.dots.length || (!at_start && dots.end() != run.items.dots.end())) return false;
  auto* const hollow = static_cast<Run*>(at_start ? OrderTree::previous(run) : OrderTree::next(run));
  if (hollow == nullptr || !hollow->items.hollow || hollow->shown || run.items.hollow) return false;
  Run& left = at_start ? *hollow : run;
  Run& right = at_start ? run : *hollow;
  if (!is_sole_heir(left, right)) return false;

  std::string& text = run.items.text;
  const std::size_t bytes = Slice{&run, dots}.text().size();
  text.erase(at_start ? 0 : text.size() - bytes, bytes);
  run.items.dots.length -= dots.length;
  hollow->items.dots.length += dots.length;
  right.items.dots.first = left.items.dots.end();
  right.items.anchor.parent = left.items.dots.last();
  measure(run);
  index_.remember(*hollow);
  return true;
}

void Sequence::hollow(DotRange dots) {
  if (hand_to_hollow(dots)) return;
  change_runs(dots, [&](Run& run) {
    run.shown = false;
    run.items.hollow = true;
    run.items.element = {};
    std::string().swap(run.items.text);
  });
}

void Sequence::refill(const Items& items) {
  Slicer slicer(items);
  change_runs(items.dots, [&](Run& run) {
    run.items.text = slicer.take_text(run.items.dots);
    run.items.element = items.element;
    run.items.hollow = false;
    run.shown = is_text_ || (run.shown && !items.element);
  });
}

void Sequence::show(DotRange dots, bool shown) {
  change_runs(dots, [&](Run& run) { run.shown = shown; });
}

}  // namespace aunar::detail
