#include <aunar/causal/context.hpp>
#include <aunar/causal/search.hpp>
#include <aunar/codec/envelope.hpp>

#include <algorithm>
#include <bit>
#include <cassert>
#include <iterator>

#include "causal/ranges.hpp"

namespace aunar {
namespace {

// A page is split before it takes more. One insertion of many ranges may leave it larger.
constexpr std::size_t ranges_in_a_page = 64;

detail::Ranges flattened(const Context& context) {
  detail::Ranges flat;
  for (const DotRange& range : context) flat.push_back(range);
  return flat;
}

}  // namespace

std::size_t Context::page_for(Dot dot) const noexcept {
  const auto second = pages_.begin() + 1;
  return detail::first_not(second, pages_.end(), [&](const Page& page) { return !detail::is_less(dot, page.from); }) -
         second;
}

Context::Iterator Context::first_after(Dot dot) const noexcept {
  if (empty()) return end();
  const Page& page = pages_[page_for(dot)];
  if (pages_.size() > detail::most_pages_cached) detail::prefetch(page.ranges);
  const auto after = detail::first_not(page.ranges.begin(), page.ranges.end(),
                                       [&](const DotRange& range) { return !detail::is_less(dot, range.first); });
  if (after == page.ranges.end()) return {&page + 1, 0};
  return {&page, static_cast<std::size_t>(after - page.ranges.begin())};
}

Context::Iterator Context::first_after(Dot dot, Iterator after) const noexcept {
  constexpr int most_steps = 3;
  for (int steps = 0; steps < most_steps; ++steps, ++after) {
    if (after == end() || dot < after->first) return after;
  }
  return first_after(dot);
}

Context::Iterator Context::first_touching(DotRange range, Iterator after) const noexcept {
  if (after != begin() && std::prev(after)->end() >= range.first) return std::prev(after);
  return after != end() && after->first <= range.end() ? after : end();
}

bool Context::contains(DotRange range) const noexcept {
  const Iterator after = first_after(range.first);
  return after != begin() && range.end() <= std::prev(after)->end();
}

bool Context::covers(const Context& other) const noexcept {
  Iterator after = begin();
  return std::ranges::all_of(other, [&](DotRange range) {
    after = first_after(range.first, after);
    return after != begin() && range.end() <= std::prev(after)->end();
  });
}

bool Context::operator==(const Context& other) const { return std::ranges::equal(*this, other); }

Dot Context::next(Writer writer, std::uint64_t below) const noexcept {
  if (below % detail::lane_size == 0 && below > 0 && below <= counter_limit) {
    const DotRange* const tip = tips_[(below / detail::lane_size) - 1];
    if (tip != nullptr && tip->first.writer == writer) return tip->end();
  }
  const Iterator after = below > 0 ? first_after({writer, below - 1}) : begin();
  if (after == begin() || std::prev(after)->first.writer != writer) return {writer, 1};
  return std::prev(after)->end();
}

void Context::each_missing(DotRange range, FunctionRef<void(DotRange)> visit) const {
  if (extends_tip(range)) return visit(range);
  each_missing(range, first_after(range.first), visit);
}

void Context::each_missing(DotRange range, Iterator after, FunctionRef<void(DotRange)> visit) const {
  Dot from = range.first;
  for (auto held = first_touching(range, after); held != end() && held->first < range.end(); ++held) {
    if (from < held->first) visit({from, held->first.counter - from.counter});
    from = held->end();
  }
  if (from < range.end()) visit({from, range.end().counter - from.counter});
}

Context Context::difference(const Context& other) const {
  Context left;
  Iterator after = other.begin();
  for (const DotRange& range : *this) {
    after = other.first_after(range.first, after);
    other.each_missing(range, after, [&](DotRange part) { left.append(part); });
  }
  return left;
}

std::vector<Writer> Context::writers() const {
  std::vector<Writer> all;
  for (const DotRange& range : *this) {
    if (all.empty() || all.back() != range.first.writer) all.push_back(range.first.writer);
  }
  return all;
}

bool Context::extends_tip(DotRange range) const noexcept {
  const std::uint64_t lane = range.first.counter / detail::lane_size;
  return lane < tips_.size() && tips_[lane] != nullptr && tips_[lane]->end() == range.first &&
         range.end().counter / detail::lane_size == lane;
}

void Context::find_tips(Writer writer) noexcept {
  Iterator after = first_after({writer, counter_limit});
  // A lane with gaps is searched past, and not walked.
  for (std::size_t lane = tips_.size(); lane-- > 0;) {
    const Dot lane_end{writer, (lane + 1) * detail::lane_size};
    if (after != begin() && std::prev(after)->first >= lane_end) after = first_after({writer, lane_end.counter - 1});
    if (after == begin() || std::prev(after)->first.writer != writer) return;
    const DotRange& last = *std::prev(after);
    if (last.first.counter / detail::lane_size != lane) continue;
    if (last.end() < lane_end) tips_[lane] = &last;
    --after;
  }
}

void Context::append(DotRange range) {
  if (DotRange* const last = empty() ? nullptr : &pages_.back().ranges.back();
      last != nullptr && range.first <= last->end()) {
    last->length = std::max(last->end(), range.end()).counter - last->first.counter;
    return;
  }
  if (empty() || pages_.back().ranges.size() == ranges_in_a_page) {
    const std::size_t room = empty() ? 2 : ranges_in_a_page;
    pages_.emplace_back(Page{range.first, {}}).ranges.reserve(room);
  }
  pages_.back().ranges.push_back(range);
}

void Context::make_room(std::span<const DotRange> ranges) {
  std::size_t last = 0;
  std::size_t coming = 0;
  for (const DotRange& range : ranges) {
    std::size_t index = page_for(range.first);
    while (pages_[index].ranges.size() >= ranges_in_a_page) {
      const std::span all(pages_[index].ranges);
      const std::span upper = all.subspan(all.size() / 2);
      pages_.insert(pages_.begin() + static_cast<std::ptrdiff_t>(index) + 1,
                    {upper[0].first, {upper.begin(), upper.end()}});
      pages_[index].ranges.resize(all.size() / 2);
      if (pages_[index + 1].from <= range.first) ++index;
    }
    coming = std::exchange(last, index) == index ? coming + 1 : 1;
    pages_[index].ranges.reserve(std::bit_ceil(pages_[index].ranges.size() + coming));
  }
}

void Context::add(DotRange range) noexcept {
  const Iterator after = first_after(range.first);
  if (const Iterator touching = first_touching(range, after); touching != end()) return widen(touching, range);
  const bool ends_page = after.index_ == 0 && after != begin();
  Page& page = pages_[after.page_ - pages_.data() - (ends_page ? 1 : 0)];
  assert(page.ranges.size() < page.ranges.capacity());
  page.ranges.insert(ends_page ? page.ranges.end() : page.ranges.begin() + static_cast<std::ptrdiff_t>(after.index_),
                     range);
  page.from = page.ranges.front().first;
}

/// The range stays where it is, and those that it comes to cover or touch go.
void Context::widen(Iterator touching, DotRange range) noexcept {
  Dot stop = std::max(touching->end(), range.end());
  Iterator kept = std::next(touching);
  for (; kept != end() && kept->first <= stop; ++kept) stop = std::max(stop, kept->end());
  const Dot first = std::min(touching->first, range.first);

  const auto page = pages_.begin() + (touching.page_ - pages_.data());
  const auto kept_page = pages_.begin() + (kept.page_ - pages_.data());
  const auto own = page->ranges.begin() + static_cast<std::ptrdiff_t>(touching.index_);
  const auto kept_index = static_cast<std::ptrdiff_t>(kept.index_);
  *own = {first, stop.counter - first.counter};
  page->from = page->ranges.front().first;
  page->ranges.erase(own + 1, kept_page == page ? page->ranges.begin() + kept_index : page->ranges.end());
  if (kept_page == page) return;
  if (kept_index > 0) {
    kept_page->ranges.erase(kept_page->ranges.begin(), kept_page->ranges.begin() + kept_index);
    kept_page->from = kept_page->ranges.front().first;
  }
  pages_.erase(page + 1, kept_page);
}

detail::Insertion::Insertion(Context& context, std::span<const DotRange> ranges) : context_(context), ranges_(ranges) {
  for (const DotRange& range : ranges) extends_tips_ = extends_tips_ && context.extends_tip(range);
  if (extends_tips_) return;
  context.tips_.fill(nullptr);
  // In place, each may have to move all the others. That costs more than a copy once they are this many.
  const std::size_t pages = ranges.size() / ranges_in_a_page;
  if (!context.empty() && pages * pages <= context.pages_.size() / 4) {
    context.make_room(ranges);
    return;
  }
  Context all;
  auto held = context.begin();
  for (const DotRange& range : ranges) {
    for (; held != context.end() && held->first < range.first; ++held) all.append(*held);
    all.append(range);
  }
  for (; held != context.end(); ++held) all.append(*held);
  rebuilt_ = std::move(all.pages_);
}

void detail::Insertion::commit() noexcept {
  if (extends_tips_) {
    for (const DotRange& range : ranges_) {
      const_cast<DotRange*>(context_.tips_[range.first.counter / lane_size])->length += range.length;
    }
    return;
  }
  if (rebuilt_.empty()) {
    // Last first, since a range changes only what follows it. So each finds the page that has room for it.
    for (std::size_t i = ranges_.size(); i-- > 0;) context_.add(ranges_[i]);
  } else {
    context_.pages_.swap(rebuilt_);
  }
  context_.find_tips(ranges_.back().first.writer);
  assert(std::ranges::all_of(ranges_, [&](DotRange range) { return context_.contains(range); }));
}

void Context::insert(std::span<const DotRange> ranges, FunctionRef<void()> last_step) {
  detail::Insertion insertion(*this, ranges);
  if (last_step) last_step();
  insertion.commit();
}

void Context::insert(DotRange range) { insert(std::span<const DotRange>(&range, 1)); }

void Context::join(const Context& other) {
  const detail::Ranges ranges = flattened(other);
  insert(std::span(ranges.data(), ranges.size()));
}

void Context::write(ByteWriter& out) const { detail::write_ranges(out, flattened(*this)); }

Context Context::read(ByteReader& in) {
  detail::Ranges ranges;
  detail::read_ranges(in, ranges);
  Context context;
  for (const DotRange& range : ranges) context.append(range);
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
