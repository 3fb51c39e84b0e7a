#include <aunar/causal/context.hpp>
#include <aunar/codec/envelope.hpp>

#include <algorithm>
#include <cassert>
#include <iterator>

#include "causal/ranges.hpp"

namespace aunar {

bool Context::contains(DotRange range) const noexcept {
  const auto after = ranges_.upper_bound(range.first);
  return after != ranges_.begin() && range.end() <= std::prev(after)->end();
}

bool Context::covers(const Context& other) const noexcept {
  return std::ranges::all_of(other, [&](DotRange range) { return contains(range); });
}

Dot Context::next(Writer writer, std::uint64_t below) const noexcept {
  if (below % detail::lane_size == 0 && below > 0 && below <= counter_limit) {
    const DotRange* const tip = tips_[(below / detail::lane_size) - 1];
    if (tip != nullptr && tip->first.writer == writer) return tip->end();
  }
  const auto after = ranges_.lower_bound(Dot{writer, below});
  if (after == ranges_.begin() || std::prev(after)->first.writer != writer) return {writer, 1};
  return std::prev(after)->end();
}

void Context::each_missing(DotRange range, FunctionRef<void(DotRange)> visit) const {
  if (extends_tip(range)) return visit(range);
  Dot from = range.first;
  for (auto held = first_touching(range); held != ranges_.end() && held->first < range.end(); ++held) {
    if (from < held->first) visit({from, held->first.counter - from.counter});
    from = held->end();
  }
  if (from < range.end()) visit({from, range.end().counter - from.counter});
}

Context Context::difference(const Context& other) const {
  Context left;
  for (const DotRange& range : ranges_) {
    other.each_missing(range, [&](DotRange part) { left.ranges_.insert(left.ranges_.end(), part); });
  }
  return left;
}

std::vector<Writer> Context::writers() const {
  std::vector<Writer> all;
  for (const DotRange& range : ranges_) {
    if (all.empty() || all.back() != range.first.writer) all.push_back(range.first.writer);
  }
  return all;
}

bool Context::extends_tip(DotRange range) const noexcept {
  const std::uint64_t lane = range.first.counter / detail::lane_size;
  return lane < tips_.size() && tips_[lane] != nullptr && tips_[lane]->end() == range.first &&
         range.end().counter / detail::lane_size == lane;
}

/// Of the writer of `range`.
void Context::find_tips(DotRange range) noexcept {
  const Writer writer = range.first.writer;
  auto after = ranges_.lower_bound(Dot{writer, counter_limit});
  // A lane with gaps is searched past, and not walked.
  for (std::size_t lane = tips_.size(); lane-- > 0;) {
    const Dot lane_end{writer, (lane + 1) * detail::lane_size};
    if (after != ranges_.begin() && std::prev(after)->first >= lane_end) after = ranges_.lower_bound(lane_end);
    if (after == ranges_.begin() || std::prev(after)->first.writer != writer) return;
    const DotRange& last = *std::prev(after);
    if (last.first.counter / detail::lane_size != lane) continue;
    if (last.end() < lane_end) tips_[lane] = &last;
    --after;
  }
}

Context::Ranges::iterator Context::first_touching(DotRange range) const noexcept {
  const auto after = ranges_.upper_bound(range.first);
  if (after != ranges_.begin() && std::prev(after)->end() >= range.first) return std::prev(after);
  return after != ranges_.end() && after->first <= range.end() ? after : ranges_.end();
}

void Context::widen(Ranges::iterator touching, DotRange range) noexcept {
  Dot stop = std::max(touching->end(), range.end());
  if (stop != touching->end()) {
    for (auto next = std::next(touching); next != ranges_.end() && next->first <= stop; next = ranges_.erase(next)) {
      stop = std::max(stop, next->end());
    }
  }
  const Dot first = std::min(touching->first, range.first);
  // The range keeps its rank among the others, so it can change where it is.
  const_cast<DotRange&>(*touching) = {first, stop.counter - first.counter};
  assert(touching == ranges_.begin() || std::prev(touching)->end() < touching->first);
  assert(std::next(touching) == ranges_.end() || touching->end() < std::next(touching)->first);
}

void Context::insert(DotRange range) {
  tips_.fill(nullptr);
  if (const auto touching = first_touching(range); touching != ranges_.end()) {
    widen(touching, range);
  } else {
    ranges_.insert(range);
  }
}

template <class Sorted>
Context::Ranges Context::untouching(const Sorted& ranges) const {
  Ranges apart;
  for (const DotRange& range : ranges) {
    assert(range.length > 0 && (apart.empty() || apart.rbegin()->end() < range.first));
    if (first_touching(range) == ranges_.end()) apart.insert(apart.end(), range);
  }
  return apart;
}

template <class Sorted>
void Context::insert_all(const Sorted& ranges, Ranges& untouching) noexcept {
  tips_.fill(nullptr);
  for (const DotRange& range : ranges) {
    if (const auto touching = first_touching(range); touching != ranges_.end()) widen(touching, range);
  }
  ranges_.merge(untouching);
  assert(untouching.empty());
}

detail::Insertion::Insertion(Context& context, std::span<const DotRange> ranges) : context_(context), ranges_(ranges) {
  for (const DotRange& range : ranges) {
    if (context.extends_tip(range)) continue;
    untouching_ = context.untouching(ranges);
    return;
  }
}

void detail::Insertion::commit() noexcept {
  if (untouching_) {
    context_.insert_all(ranges_, *untouching_);
    context_.find_tips(ranges_.back());
  } else {
    for (const DotRange& range : ranges_) {
      const_cast<DotRange*>(context_.tips_[range.first.counter / lane_size])->length += range.length;
    }
  }
  assert(std::ranges::all_of(ranges_, [&](DotRange range) { return context_.contains(range); }));
}

void Context::insert(std::span<const DotRange> ranges, FunctionRef<void()> last_step) {
  detail::Insertion insertion(*this, ranges);
  if (last_step) last_step();
  insertion.commit();
}

void Context::join(const Context& other) {
  if (other.ranges_.size() == 1) return insert(*other.begin());
  Ranges apart = untouching(other.ranges_);
  insert_all(other.ranges_, apart);
}

void Context::write(ByteWriter& out) const { detail::write_ranges(out, {begin(), end()}); }

Context Context::read(ByteReader& in) {
  detail::Ranges ranges;
  detail::read_ranges(in, ranges);
  Context context;
  context.ranges_.insert(ranges.begin(), ranges.end());
  return context;
}

Bytes Context::encode() const {
  ByteWriter out;
  write(out);
  return detail::seal(detail::Format::version, out.view());
}

Context Context::decode(ByteView bytes, const Limits& limits) {
  const detail::Unsealed envelope(detail::Format::version, bytes, limits);
  ByteReader in(envelope.body(), limits);
  Context context = read(in);
  in.expect_done();
  return context;
}

}  // namespace aunar
