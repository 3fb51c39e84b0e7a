#include "causal/ranges.hpp"

#include <aunar/error.hpp>

#include <algorithm>

namespace aunar::detail {
namespace {

// Each range starts with a varint: its distance from the range before, then these two flags.
constexpr std::uint64_t has_length = 1;
constexpr std::uint64_t ends_writer = 2;

/// A range is placed from the end of the one before or, if it is in a later lane, from that lane's start.
std::uint64_t distance_to(std::uint64_t from, std::uint64_t first) {
  const std::uint64_t lane_start = from - (from % lane_size);
  return first - lane_start >= lane_size ? first - lane_start : first - from;
}

}  // namespace

bool normalize(Ranges& ranges) {
  if (ranges.size() < 2) return true;
  if (ranges.size() > Ranges::static_capacity) {
    std::ranges::sort(ranges, {}, &DotRange::first);
  } else {
    // One edit's few ranges are all but in order.
    for (std::size_t i = 1; i < ranges.size(); ++i) {
      for (std::size_t j = i; j > 0 && ranges[j].first < ranges[j - 1].first; --j) std::swap(ranges[j], ranges[j - 1]);
    }
  }
  bool disjoint = true;
  auto kept = ranges.begin();
  for (auto next = kept + 1; next != ranges.end(); ++next) {
    if (next->first > kept->end()) {
      *++kept = *next;
    } else {
      disjoint = disjoint && next->first == kept->end();
      kept->length = std::max(kept->end(), next->end()).counter - kept->first.counter;
    }
  }
  while (ranges.end() != kept + 1) ranges.pop_back();
  return disjoint;
}

Ranges subtract(const Ranges& ranges, const Ranges& taken) {
  Ranges left;
  auto cut = taken.begin();
  for (const DotRange& range : ranges) {
    Dot from = range.first;
    for (; cut != taken.end() && cut->first < range.end(); ++cut) {
      if (from < cut->first) left.push_back({from, cut->first.counter - from.counter});
      from = std::max(from, cut->end());
      if (cut->end() > range.end()) break;
    }
    if (from < range.end()) left.push_back({from, range.end().counter - from.counter});
  }
  return left;
}

Ranges intersect(const Ranges& left, const Ranges& right) { return subtract(left, subtract(left, right)); }

void write_ranges(ByteWriter& out, const Ranges& ranges) {
  const auto ends = [&](std::size_t i) {
    return i + 1 == ranges.size() || ranges[i + 1].first.writer != ranges[i].first.writer;
  };
  std::size_t writers = 0;
  for (std::size_t i = 0; i < ranges.size(); ++i) writers += ends(i) ? 1 : 0;
  out.varint(writers);
  std::uint64_t from = 0;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const DotRange& range = ranges[i];
    if (from == 0) out.fixed64(range.first.writer);
    out.varint(fold_lane(distance_to(from, range.first.counter)) << 2 | (ends(i) ? ends_writer : 0) |
               (range.length > 1 ? has_length : 0));
    if (range.length > 1) out.varint(range.length - 2);
    from = ends(i) ? 0 : range.end().counter;
  }
}

void read_ranges(ByteReader& in, Ranges& ranges) {
  for (std::size_t writers = in.count(sizeof(Writer) + 1); writers > 0; --writers) {
    const Writer writer = in.fixed64();
    if (!ranges.empty() && writer <= ranges.back().first.writer) in.fail("writers are out of order");
    for (std::uint64_t from = 0, head = 0; (head & ends_writer) == 0; from = ranges.back().end().counter) {
      head = in.varint();
      const std::uint64_t distance = unfold_lane(head >> 2);
      const std::uint64_t first = distance + (distance >= lane_size ? from - (from % lane_size) : from);
      const std::uint64_t length = (head & has_length) != 0 ? std::min(in.varint(), counter_limit) + 2 : 1;
      if (first <= from || distance_to(from, first) != distance) in.fail("ranges of dots are not maximal");
      if (first + length > counter_limit) refuse_counter();
      in.spend(4 * sizeof(DotRange));  // With the copies that a merge makes.
      ranges.push_back({{writer, first}, length});
    }
  }
}

std::uint64_t unfold_lane(std::uint64_t folded) {
  if (folded >= counter_limit) refuse_counter();
  return ((folded & 3) * lane_size) + (folded >> 2);
}

void refuse_counter() { throw Error(ErrorCode::limit, "a dot's counter passes the limit of 2^53"); }

}  // namespace aunar::detail
