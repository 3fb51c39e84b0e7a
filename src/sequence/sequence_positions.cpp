// The calls of `Sequence` that go between positions and items.

#include <cassert>

#include "codec/utf8.hpp"
#include "sequence/sequence.hpp"

namespace aunar::detail {

bool Sequence::precedes(const Slice& left, const Slice& right) noexcept {
  if (left.run == right.run) return left.dots.first < right.dots.first;
  return of(*left.run).order_.precedes(*left.run, *right.run);
}

Slice Sequence::at(std::uint64_t index) const noexcept {
  Run* run = sought_;
  std::uint64_t skipped = index - sought_at_;
  if (run == nullptr || !run->shown() || skipped >= run->length()) {
    skipped = index;
    run = &order_.find<&Extent::items>(skipped);
  }
  return {run, {run->first() + skipped, run->length() - skipped}};
}

Slice Sequence::seek(std::uint64_t index) noexcept {
  const Slice slice = at(index);
  sought_ = slice.run;
  sought_at_ = index - (slice.run->length() - slice.dots.length);
  index_.remember(*slice.run);
  return slice;
}

void Sequence::note_position(Dot dot, std::uint64_t index) noexcept {
  sought_ = index_.find(dot);
  sought_at_ = index - (dot.counter - sought_->first().counter);
  assert(sought_->shown() && order_.extent_before(*sought_).items == sought_at_);
}

Extent Sequence::extent_before(const Run& run, Dot dot) noexcept {
  return of(run).order_.extent_before(run) += run.extent_before(dot);
}

std::optional<std::uint64_t> Sequence::count_items_in(std::uint64_t offset, Measure measure) const noexcept {
  if (offset == extent().*measure) return extent().items;
  std::uint64_t rest = offset;
  const Run& run = measure == &Extent::utf8 ? order_.find<&Extent::utf8>(rest) : order_.find<&Extent::utf16>(rest);
  Extent before = order_.extent_before(run);
  for (std::string_view text = run.text(); before.*measure < offset;) {
    const std::size_t size = code_point_size(text.front());
    before += Extent::of(text.substr(0, size));
    text.remove_prefix(size);
  }
  return before.*measure == offset ? std::optional(before.items) : std::nullopt;
}

Anchor Sequence::anchor_at(std::uint64_t index) const noexcept {
  if (index == 0) return empty() ? Anchor{} : Anchor{first()->first(), Side::left};
  const auto [run, dots] = at(index - 1);
  return anchor_after(*run, dots.first);
}

Anchor Sequence::anchor_after(const Run& run, Dot dot) noexcept {
  if (dot != run.dots().last()) return {dot + 1, Side::left};
  const bool has_right_child = run.closes() == 0;
  return has_right_child ? Anchor{next(run)->first(), Side::left} : Anchor{dot};
}

Anchor Sequence::anchor_before(const Run& run, Dot dot) noexcept {
  const bool has_left_child = dot == run.first() && run.opens() == 0;
  return has_left_child ? Anchor{of(run).order_.previous(run)->dots().last()} : Anchor{dot, Side::left};
}

Anchor Sequence::anchor_past_hidden() const noexcept {
  const Run* const hidden = extent().items > 0 ? order_.previous(*at(0).run) : order_.last();
  return hidden != nullptr ? anchor_after(*hidden, hidden->dots().last()) : anchor_at(0);
}

Anchor Sequence::anchor_at_end() const noexcept { return empty() ? Anchor{} : Anchor{order_.last()->dots().last()}; }

}  // namespace aunar::detail
