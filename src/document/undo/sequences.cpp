#include "document/undo/sequences.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace aunar::detail {
namespace {

// A character that comes back alone is a run of its own. So where a step brings back more than this, whole blocks do.
constexpr std::uint64_t most_returned_singly = 1024;

/// The same counters, under another writer.
Ranges under(Writer writer, Ranges ranges) {
  for (DotRange& dots : ranges) dots.first.writer = writer;
  return ranges;
}

Ranges united(Ranges one, const Ranges& other) {
  one.insert(one.end(), other.begin(), other.end());
  normalize(one);
  return one;
}

Items hollowed(const Items& items) { return {.dots = items.dots, .anchor = items.anchor, .hollow = true}; }

}  // namespace

void SequenceReverter::take_back(const Ranges& added) {
  for (const DotRange& dots : added) {
    for (const DotRange& now : editor_.known().with_returns(dots)) {
      if (places_.is_text()) {
        state_.hollow(now);
        continue;
      }
      for (std::uint64_t i = 0; i < now.length; ++i) state_.hollow({present_place(now.first + i)});
    }
  }
}

/// The first number of returns under which none of them has come and gone already.
std::uint64_t SequenceReverter::times_to_return(const std::vector<Items>& removed) {
  for (std::uint64_t times = 1;; ++times) {
    std::uint64_t gone = 0;
    for (const Items& items : removed) {
      const DotRange dots{returned(items.dots.first, times), items.dots.length};
      for (const DotRange& known : editor_.known().within(dots)) gone += known.length;
      places_.each_in(dots, [&](const Slice& slice) { gone -= slice.dots.length; });
    }
    if (gone == 0) return times;
  }
}

/// Those of these characters that someone has deleted and brought back.
Ranges SequenceReverter::back_by_themselves(DotRange dots) {
  const auto back_as = [&](Return how) {
    return under(dots.first.writer, editor_.known().within(returned(dots, how)));
  };
  return united(back_as(Return::item), back_as(Return::block));
}

bool SequenceReverter::has_live_place(Dot element) const noexcept {
  const Dot standing = standing_place(places_, element);
  return standing && !places_.find(standing)->hollow();
}

/// Each hangs from what its parent comes back as. Those that are known already are passed over.
void SequenceReverter::add_returned(const Items& items, std::uint64_t times) {
  const DotRange dots{returned(items.dots.first, times), items.dots.length};
  const Items all{dots, {returned(items.anchor.parent, times), items.anchor.side}, items.hollow, items.text};
  Slicer slicer(all);
  for (const DotRange& unknown : subtract({dots}, editor_.known().within(dots))) {
    if (places_.is_text() || items.hollow) {
      editor_.return_items(sequence_, slicer.take(unknown));
      continue;
    }
    for (Dot dot = unknown.first; dot < unknown.end(); dot = dot + 1) {
      Items place = slicer.take({dot});
      place.element = items.element_at({items.dots.first.writer, dot.counter});
      editor_.return_items(sequence_, place);
    }
  }
}

/// These characters were deleted and came back by themselves. A peer that saw neither may have brought them back with
/// their text, and then ours take the place of those. That changes nothing for a reader, so it is no part of the step.
void SequenceReverter::take_over(DotRange originals, std::uint64_t times) {
  Ranges live;
  places_.each_in({returned(originals.first, times), originals.length}, [&](const Slice& slice) {
    if (!slice.run->hollow()) live.push_back(slice.dots);
  });
  for (const DotRange& dots : live) {
    state_.hollow(dots);
    for (const DotRange& ours :
         editor_.known().with_returns({{originals.first.writer, dots.first.counter}, dots.length})) {
      const DotRange back{returned(ours.first, times), ours.length};
      for (const DotRange& unknown : subtract({back}, editor_.known().within(back))) editor_.leave_out_of_step(unknown);
    }
    editor_.leave_out_of_step(dots);
  }
}

void SequenceReverter::bring_back_removed(const std::vector<Items>& removed) {
  if (removed.empty()) return;
  const bool has_orphans = places_.has_loose_runs();
  const std::uint64_t times = times_to_return(removed);
  // What is here by other means comes back hollow: a character that has returned, or an element that a peer has moved.
  std::vector<Items> parts;
  for (const Items& items : removed) {
    Ranges here = places_.is_text() ? back_by_themselves(items.dots) : Ranges();
    for (Dot dot = items.dots.first; !places_.is_text() && !items.hollow && dot < items.dots.end(); dot = dot + 1) {
      if (has_live_place(items.element_at(dot))) append(here, {dot});
    }
    for (const DotRange& dots : items.hollow&& places_.is_text() ? here : Ranges()) take_over(dots, times);
    Slicer absent(items);
    for (const DotRange& dots : subtract({items.dots}, here)) parts.push_back(absent.take(dots));
    Slicer present(items);
    for (const DotRange& dots : here) parts.push_back(hollowed(present.take(dots)));
  }
  Ranges news;
  for (const Items& part : has_orphans ? parts : std::vector<Items>()) {
    const DotRange dots{returned(part.dots.first, times), part.dots.length};
    std::ranges::copy(subtract({dots}, editor_.known().within(dots)), std::back_inserter(news));
  }
  for (const Items& part : parts) add_returned(part, times);
  normalize(news);
  if (!news.empty()) adopt_orphans(news);
}

/// An item cannot change its parent, so those that hang from a removed one are written again, under what that came back
/// as. Those whose parent a peer brought back are in view already, and stay where they are.
void SequenceReverter::adopt_orphans(const Ranges& just_returned) {
  std::multimap<Dot, Items> by_parent;
  std::vector<std::pair<Items, std::uint64_t>> waiting;
  for (const Run* run = places_.first(); run != nullptr; run = Sequence::next(*run)) {
    Items items = run->items().copy();
    items.hollow = items.hollow && !run->shown();
    const Dot parent = items.anchor.parent;
    if (!run->loose()) {
      by_parent.emplace(parent, std::move(items));
      continue;
    }
    std::uint64_t times = 1;
    while (editor_.known().contains(returned(parent, times)) && places_.find(returned(parent, times)) == nullptr)
      ++times;
    const Dot back = returned(parent, times);
    const auto after = std::ranges::upper_bound(just_returned, back, {}, &DotRange::first);
    if (places_.find(parent) == nullptr && after != just_returned.begin() && std::prev(after)->contains(back))
      waiting.emplace_back(std::move(items), times);
  }
  Ranges adopted;
  while (!waiting.empty()) {
    const auto [items, times] = std::move(waiting.back());
    waiting.pop_back();
    adopted.push_back(items.dots);
    const DotRange dots{returned(items.dots.first, times), items.dots.length};
    editor_.leave_out_of_step(items.dots);
    for (const DotRange& unknown : subtract({dots}, editor_.known().within(dots))) editor_.leave_out_of_step(unknown);
    add_returned(items, times);
    for (auto child = by_parent.lower_bound(items.dots.first);
         child != by_parent.end() && child->first < items.dots.end(); child = by_parent.erase(child)) {
      waiting.emplace_back(std::move(child->second), times);
    }
  }
  normalize(adopted);
  state_.remove(adopted);
}

void SequenceReverter::bring_back_hollowed(const Reversal& reversal) {
  std::uint64_t length = 0;
  for (const Items& items : reversal.hollowed) length += items.dots.length;
  for (const Items& items : reversal.hollowed) {
    if (places_.is_text()) {
      bring_back_text(items, length > most_returned_singly);
      continue;
    }
    for (Dot dot = items.dots.first; dot < items.dots.end(); dot = dot + 1)
      bring_back_place(dot, items.element_at(dot), reversal.other_places);
  }
}

void SequenceReverter::bring_back_text(const Items& lost, bool in_blocks) {
  // The text may since have been removed and brought back, any number of times. These are all under the first writer.
  const Writer writer = lost.dots.first.writer;
  Ranges back;
  std::vector<std::pair<Writer, Ranges>> hollows;
  for (DotRange dots = lost.dots; !editor_.known().within(dots).empty();
       dots = returned(dots, Return::with_container)) {
    back = united(back, under(writer, back_by_themselves(dots)));
    Ranges& here = hollows.emplace_back(dots.first.writer, Ranges()).second;
    Ranges live;
    places_.each_in(dots, [&](const Slice& slice) { (slice.run->hollow() ? here : live).push_back(slice.dots); });
    here = under(writer, here);
    back = united(back, under(writer, live));
  }
  for (const auto& [holder, slices] : std::views::reverse(hollows)) {
    Slicer slicer(lost);
    for (const DotRange& dots : subtract(slices, back)) {
      Items part = slicer.take(dots);
      part.dots.first.writer = holder;
      add_beside_hollows(part, in_blocks);
    }
    back = united(back, slices);
  }
}

/// Each goes just before its own hollow, so what peers inserted between them is still between them.
void SequenceReverter::add_beside_hollows(const Items& part, bool in_blocks) {
  Slicer slicer(part);
  for (Dot dot = part.dots.first; dot < part.dots.end();) {
    const bool whole_block =
        in_blocks && dot.counter % return_block_size == 0 && dot + return_block_size <= part.dots.end();
    const DotRange dots{dot, whole_block ? return_block_size : 1};
    editor_.return_items(sequence_, {returned(dots, whole_block ? Return::block : Return::item),
                                     {dot, Side::left},
                                     false,
                                     std::string(slicer.take_text(dots))});
    dot = dots.end();
  }
}

/// What a place is called now. It is not here if its list was removed.
Dot SequenceReverter::present_place(Dot place) {
  for (;; place = returned(place, Return::with_container)) {
    place = renames_.current({place}).front().first;
    if (places_.find(place) != nullptr || !editor_.known().contains(returned(place, Return::with_container)))
      return place;
  }
}

void SequenceReverter::bring_back_place(Dot lost, Dot element, const std::vector<Dot>& other_places) {
  const Dot hollow = present_place(lost);
  const Run* const run = places_.find(hollow);
  // A peer may have removed the element since, or moved it.
  const Node* const slot = sequence_.find(make_step(StepKind::element, element));
  if (run == nullptr || slot == nullptr || (!slot->shows() && remains_at(*slot).empty())) return;
  const auto was_there = [&](Dot other) { return present_place(other) == standing_place(places_, element); };
  if (has_live_place(element) && std::ranges::none_of(other_places, was_there)) return;
  const Dot place = editor_.add_items(sequence_, {.anchor = Sequence::anchor_before(*run, hollow), .element = element});
  renames_.add({hollow}, place, serial_);
  while (standing_place(places_, element) != place) state_.hollow({standing_place(places_, element)});
}

}  // namespace aunar::detail
