#include "document/read/spans.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <map>
#include <queue>

#include "document/facts/value.hpp"
#include "document/read/pointer.hpp"

namespace aunar::detail {
namespace {

/// Adds the winning parts of ranges that have one name, and are in order of start.
void add_winners(std::span<const MarkedRange> ranges, MarkedRanges& out) {
  const auto loses = [](const MarkedRange& one, const MarkedRange& other) { return other.mark->beats(*one.mark); };
  std::priority_queue<MarkedRange, MarkedRanges, decltype(loses)> open(loses);
  std::size_t at = 0;
  for (auto next = ranges.begin(); next != ranges.end() || !open.empty();) {
    if (open.empty()) at = next->from;
    while (next != ranges.end() && next->from == at) open.push(*next++);
    const MarkedRange& best = open.top();
    const std::size_t to = next != ranges.end() ? std::min(best.to, next->from) : best.to;
    if (!out.empty() && out.back().mark == best.mark && out.back().to == at) {
      out.back().to = to;
    } else if (!best.mark->value.empty()) {
      out.push_back({at, to, best.mark});
    }
    for (at = to; !open.empty() && open.top().to <= at;) open.pop();
  }
}

}  // namespace

MarkedRange range_of(const PlacedMark& mark, const Places& text, Measure measure) noexcept {
  const auto from = static_cast<std::size_t>(extent_before(text, mark.from).*measure);
  return {from, std::max(from, static_cast<std::size_t>(extent_before(text, mark.to).*measure)), &mark};
}

MarkedRanges winners(MarkedRanges ranges, std::size_t from, std::size_t to) {
  for (MarkedRange& range : ranges) range = {std::max(range.from, from), std::min(range.to, to), range.mark};
  std::erase_if(ranges, [](const MarkedRange& range) { return range.from >= range.to; });
  std::ranges::sort(ranges, {}, &MarkedRange::from);
  boost::unordered_flat_map<std::string_view, SmallVector<MarkedRange, 1>> by_name;
  for (const MarkedRange& range : ranges) by_name[range.mark->name].push_back(range);
  MarkedRanges won;
  for (const auto& [name, same] : by_name) add_winners({same.data(), same.size()}, won);
  std::ranges::sort(won, [](const MarkedRange& one, const MarkedRange& other) {
    return one.from != other.from ? one.from < other.from : one.mark->name < other.mark->name;
  });
  return won;
}

std::vector<Segment> segments_of(MarkedRanges ranges, std::size_t from, std::size_t to) {
  const MarkedRanges won = winners(std::move(ranges), from, to);
  std::vector<Segment> segments;
  // In order of name.
  std::vector<const MarkedRange*> open;
  const auto name_of = [](const MarkedRange* range) { return range->mark->name; };
  for (auto next = won.begin(); from < to; from = segments.back().to) {
    std::erase_if(open, [&](const MarkedRange* range) { return range->to <= from; });
    for (; next != won.end() && next->from == from; ++next)
      open.insert(std::ranges::lower_bound(open, next->mark->name, {}, name_of), &*next);
    Segment segment{from, next != won.end() ? next->from : to};
    segment.attributes.reserve(open.size());
    for (const MarkedRange* const range : open) {
      segment.to = std::min(segment.to, range->to);
      segment.attributes.emplace_back(range->mark->name, range->mark->value);
    }
    if (!segments.empty() && segments.back().attributes == segment.attributes) {
      segments.back().to = segment.to;
    } else {
      segments.push_back(std::move(segment));
    }
  }
  return segments;
}

Json to_json(const Segment::Attributes& attributes) {
  Json::object_t object;
  for (const auto& [name, value] : attributes) object.emplace_hint(object.end(), name, decode_value(value));
  return object;
}

TextMarks::TextMarks(const Node* text) : text_(text) {
  const Node* const key = text != nullptr ? marks_key(*text->parent()) : nullptr;
  if (key == nullptr) return;
  marks_.reserve(key->facts().size());
  for (const Fact& fact : key->facts()) {
    if (const std::optional<PlacedMark> mark = place_mark(fact, text->places())) marks_.push_back(*mark);
  }
}

MarkedRanges TextMarks::ranges(Measure measure) const {
  MarkedRanges all;
  if (marks_.empty()) return all;
  // One pass over the runs costs less than counting up to each boundary.
  const Places& text = text_->places();
  boost::unordered_flat_map<const Run*, std::uint64_t> starts(text.run_count());
  std::uint64_t size = 0;
  text.each([&](const Run& run) { starts.emplace(&run, std::exchange(size, size + (run.extent().*measure))); });
  const auto position_of = [&](Boundary boundary) {
    if (!boundary.item) return static_cast<std::size_t>(boundary.after ? 0 : size);
    const Run& run = *text.find(boundary.item);
    return static_cast<std::size_t>(starts.at(&run) +
                                    (run.extent_before(boundary.item + (boundary.after ? 1 : 0)).*measure));
  };
  all.reserve(marks_.size());
  for (const PlacedMark& mark : marks_) {
    const std::size_t from = position_of(mark.from);
    all.push_back({from, std::max(from, position_of(mark.to)), &mark});
  }
  return all;
}

std::vector<Segment> TextMarks::segments(Measure measure) const {
  return segments_of(ranges(measure), 0,
                     text_ != nullptr ? static_cast<std::size_t>(text_->places().extent().*measure) : 0);
}

std::vector<SpelledMark> TextMarks::spelled() const {
  std::vector<SpelledMark> all;
  std::map<std::string_view, std::size_t> last_of_name;
  for (const auto& [from, to, mark] : winners(ranges(&Extent::items), 0, SIZE_MAX)) {
    // Between two marks that do not grow, typed text takes neither. So those stay two.
    std::size_t& last = last_of_name.try_emplace(mark->name, all.size()).first->second;
    if (last < all.size() && all[last].to == from && all[last].value == mark->value &&
        all[last].expand == mark->expand() && mark->expand() != Expand::none) {
      all[last].to = to;
    } else {
      last = all.size();
      all.push_back({from, to, std::string(mark->name), std::string(mark->value), mark->expand()});
    }
  }
  return all;
}

Occupant text_at(const State& state, std::string_view path) {
  const Node* const slot = find_slot(state.root(), Pointer(path));
  if (slot == nullptr || !slot->shows()) refuse_missing(path);
  const std::optional<Occupant> text = primary(*slot, Tag::text);
  if (!text) refuse_kind(*slot, path, Tag::text);
  return *text;
}

Json spans(const State& state, std::string_view path) {
  const Occupant text = text_at(state, path);
  const std::string characters = text_of(text);
  const TextMarks marks(text.content);
  const std::vector<Segment> segments = marks.segments(&Extent::utf8);
  Json::array_t all;
  all.reserve(segments.size());
  for (const Segment& segment : segments) {
    Json::object_t span;
    if (!segment.attributes.empty()) span.emplace("attributes", to_json(segment.attributes));
    span.emplace_hint(span.end(), "insert", characters.substr(segment.from, segment.to - segment.from));
    all.emplace_back(std::move(span));
  }
  return all;
}

}  // namespace aunar::detail
