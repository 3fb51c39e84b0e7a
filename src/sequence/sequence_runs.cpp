// The calls of `Sequence` that split and join runs, and change what they hold. None of them changes the order.

#include <cassert>

#include "sequence/sequence.hpp"

namespace aunar::detail {

bool Sequence::can_absorb(const Run& run, const ItemsView& items, bool shown) noexcept {
  const DotRange dots = run.dots();
  return items.dots.first == dots.end() && items.anchor == Anchor{dots.last()} && items.hollow == run.hollow() &&
         !items.element && run.holds_ != Run::moved_element && run.shown() == shown &&
         (items.text.empty() || dots.length + items.dots.length <= longest_text_run);
}

/// Returns the new run, which starts at `at` and is the right child of what is left of `run`.
Run& Sequence::split(Run& run, Dot at) {
  assert(&of(run) == this && run.first() < at && at < run.dots().end());
  const std::uint64_t kept = at.counter - run.first().counter;
  RunPool::Owned owned = index_.pool().make_tail(run, kept);
  order_.reserve(&run);
  index_.insert(*owned);
  Run& tail = *owned.release();
  ++run_count_;
  run.hold_part(run, 0, kept);
  order_.grow_by(run, Extent{} - tail.extent());
  // The tail opens a subtree that closes where the whole run's does.
  Run& end = *order_.subtree_end(run).run;
  tail.set_brackets(1, &end == &run ? 1 : 0);
  order_.insert(tail, {.after = &run, .lender = &run, .closes = run.closes()});
  if (&end != &run) order_.add_brackets(end, 0, 1);
  return tail;
}

/// Whether `tail`, which stands next, goes on from `run`, and nothing else hangs where they meet.
bool Sequence::is_sole_heir(const Run& run, const Run& tail) const noexcept {
  const DotRange dots = run.dots();
  return tail.first() == dots.end() && !tail.loose() && tail.opens() > 0 && tail.anchor() == Anchor{dots.last()} &&
         child_after(tail.anchor(), tail.first()) == nullptr;
}

/// The inverse of `split`, where it applies.
void Sequence::absorb_next(Run* run) {
  Run* const tail = run != nullptr && run->closes() == 0 ? order_.next(*run) : nullptr;
  if (tail == nullptr || !is_sole_heir(*run, *tail) || !can_absorb(*run, tail->items(), tail->shown())) return;
  join_contents(*run, *tail);
  if (tail->closes() > 0) {
    order_.add_brackets(*run, 0, tail->closes() - 1);
  } else {
    order_.add_brackets(*order_.subtree_end(*tail).run, 0, -1);
  }
  destroy(*tail);
}

void Sequence::destroy(Run& run) noexcept {
  if (&run == sought_ || run.shown()) sought_ = nullptr;
  if (rare_) rare_->siblings.erase(as_sibling(run));
  if (run.loose()) {
    rare_->loose.erase({run.anchor().parent, run.first()});
    rare_->cut.erase(run.first());
  }
  index_.erase(run);
  order_.erase(run);
  index_.pool().release(run);
  --run_count_;
}

void Sequence::clear() noexcept {
  // The index looks at the runs that are still in it, and at no other.
  order_.each([this](Run& run) {
    index_.erase(run);
    index_.pool().release(run);
  });
  order_.clear();
  run_count_ = 0;
  sought_ = nullptr;
  std::string().swap(bytes);
  if (rare_) *rare_ = {.reorderings = rare_->reorderings};
}

/// Returns a run of just those items of `run` that are in `dots`.
Run& Sequence::isolate(Run& run, DotRange dots) {
  Run& inside = run.first() < dots.first ? split(run, dots.first) : run;
  if (dots.end() < inside.dots().end()) split(inside, dots.end());
  return inside;
}

template <class Change>
void Sequence::change_runs(DotRange dots, const Change& change) {
  for (Dot from = dots.first; from < dots.end();) {
    // Its head stays where it is, whatever becomes of the rest.
    Run& whole = *index_.find(from);
    note_change(whole);
    Run& run = isolate(whole, {from, dots.end().counter - from.counter});
    index_.remember(run);
    from = run.dots().end();
    const Extent before = run.extent();
    change(run);
    order_.update(run, run.extent() - before);
    if (from == dots.end()) absorb_next(&run);
    if (const Anchor anchor = run.anchor(); anchor.side == Side::right && anchor.parent + 1 == run.first()) {
      absorb_next(order_.previous(run));
    }
  }
}

/// Hollows items at one end of a run by moving its border with a hollow one, if it has one there. That is what a held
/// backspace or delete key does, and it changes no tree.
bool Sequence::hand_to_hollow(Run& run, DotRange dots) {
  const DotRange own = run.dots();
  const bool at_start = dots.first == own.first;
  if (dots.length >= own.length || (!at_start && dots.end() != own.end()) || run.hollow()) return false;
  Run* const hollow = at_start ? order_.previous(run) : order_.next(run);
  if (hollow == nullptr || !hollow->hollow() || hollow->shown()) return false;
  Run& right = at_start ? run : *hollow;
  if (!is_sole_heir(at_start ? *hollow : run, right)) return false;

  if (rare_) rare_->siblings.erase(as_sibling(right));
  if (!RunPool::try_to_start_at(right, at_start ? dots.end() : dots.first)) return false;
  const Extent before = run.extent();
  run.hold_part(run, at_start ? dots.length : 0, own.length - dots.length);
  hollow->hold_nothing(hollow->length() + dots.length, true);
  note_change(run);
  order_.grow_by(run, run.extent() - before);
  index_.remember(*hollow);
  return true;
}

void Sequence::hollow(const Slice& slice) {
  if (!hand_to_hollow(*slice.run, slice.dots)) {
    index_.remember(*slice.run);
    change_runs(slice.dots, [](Run& run) {
      run.shown_ = false;
      run.hold_nothing(run.length(), true);
    });
  }
  shrink_contents();
}

void Sequence::refill(const ItemsView& items) {
  Slicer slicer(items);
  const auto fill_run = [&](Run& run) {
    const ItemsView part = slicer.view(run.dots());
    reserve_content(content_size(part));
    put_content(run, part);
    run.shown_ = is_text_ || (run.shown() && !items.element);
  };
  const std::uint64_t most = is_text_ ? longest_text_run : items.dots.length;
  for (std::uint64_t done = 0; done < items.dots.length; done += most) {
    change_runs({items.dots.first + done, std::min(most, items.dots.length - done)}, fill_run);
  }
}

void Sequence::show(DotRange dots, bool shown) {
  change_runs(dots, [&](Run& run) { run.shown_ = shown; });
}

}  // namespace aunar::detail
