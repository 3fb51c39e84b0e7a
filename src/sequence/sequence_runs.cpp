// The calls of `Sequence` that split and join runs, and change what they hold. None of them changes the order.

#include <memory>

#include "sequence/sequence.hpp"

namespace aunar::detail {

bool Sequence::can_absorb(const Run& run, const Items& items, bool shown) const noexcept {
  return run.items.continues_with(items) && run.shown == shown &&
         (items.text.empty() || run.items.dots.length + items.dots.length <= longest_text_run);
}

void Sequence::measure(Run& run) const noexcept {
  const std::uint64_t count = run.shown ? run.items.dots.length : 0;
  const bool ascii = run.items.text.size() == count;
  OrderTree::resize(run, is_text_ && !ascii ? Extent::of(run.items.text) : Extent{count, count, count});
}

/// Returns the new run, which starts at `at` and is the right child of what is left of `run`.
Run& Sequence::split(Run& run, Dot at) {
  const std::uint64_t kept = at.counter - run.first().counter;
  auto owned = std::make_unique<Run>();
  owned->items = Slice{&run, {at, run.items.dots.length - kept}}.items();
  owned->sequence = this;
  owned->shown = run.shown;
  // The tail opens a subtree that closes where the whole run's does.
  OrderTree::Leaf& end = *OrderTree::subtree_end(run).leaf;
  owned->closes = &end == &run ? run.closes + 1 : 0;
  order_.insert(*owned, &run);
  Run& tail = *owned.release();
  OrderTree::add_brackets(end, 0, &end == &run ? -run.closes : 1);
  run.items.dots.length = kept;
  run.items.text.resize(run.items.text.size() - tail.items.text.size());
  measure(run);
  measure(tail);
  index_.insert_after(tail, run);
  by_anchor_.insert(tail);
  return tail;
}

/// The inverse of `split`, where it applies.
void Sequence::absorb_next(Run* run) {
  Run* const tail = run != nullptr ? next(*run) : nullptr;
  if (tail == nullptr || tail->loose || tail->opens == 0 || !can_absorb(*run, tail->items, tail->shown)) return;
  const auto sibling = std::next(by_anchor_.iterator_to(*tail));
  if (sibling != by_anchor_.end() && sibling->anchor() == tail->anchor()) return;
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

void Sequence::hollow(DotRange dots) {
  change_runs(dots, [&](Run& run) {
    // A list element stays at its first place, hollow or not, until `show` says otherwise.
    run.shown = run.shown && !is_text_ && !run.items.element;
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
