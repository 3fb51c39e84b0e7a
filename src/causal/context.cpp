#include <aunar/causal/context.hpp>
#include <aunar/codec/envelope.hpp>

#include <algorithm>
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
  const auto after = ranges_.lower_bound(Dot{writer, below});
  if (after == ranges_.begin() || std::prev(after)->first.writer != writer) return {writer, 1};
  return std::prev(after)->end();
}

void Context::each_missing(DotRange range, FunctionRef<void(DotRange)> visit) const {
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
}

void Context::insert(DotRange range) {
  if (const auto touching = first_touching(range); touching != ranges_.end()) {
    widen(touching, range);
  } else {
    ranges_.insert(range);
  }
}

template <class Sorted>
void Context::insert_all(const Sorted& ranges) {
  // Only ranges that touch nothing need memory, so get it for those before anything changes.
  Ranges apart;
  for (const DotRange& range : ranges) {
    if (first_touching(range) == ranges_.end()) apart.insert(apart.end(), range);
  }
  for (const DotRange& range : ranges) {
    if (const auto touching = first_touching(range); touching != ranges_.end()) widen(touching, range);
  }
  ranges_.merge(apart);
}

void Context::insert(std::span<const DotRange> ranges) {
  if (ranges.size() == 1) return insert(ranges.front());
  insert_all(ranges);
}

void Context::join(const Context& other) {
  if (other.ranges_.size() == 1) return insert(*other.begin());
  insert_all(other.ranges_);
}

void Context::write(ByteWriter& out) const { detail::write_ranges(out, {begin(), end()}); }

Context Context::read(ByteReader& in) {
  const detail::Ranges ranges = detail::read_ranges(in);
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
  ByteReader in(envelope.body());
  Context context = read(in);
  in.expect_done();
  return context;
}

}  // namespace aunar
