#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/codec/bytes.hpp>
#include <aunar/limits.hpp>

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <span>

namespace aunar::detail {

template <class T, std::size_t Inline>
using SmallVector = boost::container::small_vector<T, Inline>;

/// A set of dots that is built once and then only read, as a delta's context is.
using Ranges = SmallVector<DotRange, 4>;
using Writers = SmallVector<Writer, 4>;

/// Adds `range`, as part of the last one if it follows it.
inline void append(Ranges& ranges, DotRange range) {
  if (!ranges.empty() && ranges.back().end() == range.first) {
    ranges.back().length += range.length;
  } else {
    ranges.emplace_back(range);
  }
}

/// Sorts, and makes the ranges maximal. The functions below need that. Says whether no dot was there twice.
bool normalize(Ranges& ranges);
[[nodiscard]] Ranges subtract(const Ranges& ranges, const Ranges& taken);
[[nodiscard]] Ranges intersect(const Ranges& left, const Ranges& right);
/// The dots that two overlapping ranges share.
[[nodiscard]] inline DotRange overlap(DotRange left, DotRange right) {
  const Dot first = std::max(left.first, right.first);
  return {first, std::min(left.end(), right.end()).counter - first.counter};
}

void write_ranges(ByteWriter& out, const Ranges& ranges);
/// Fills `ranges`, which is empty.
void read_ranges(ByteReader& in, Ranges& ranges);

/// A counter, or a distance between two, with its lane moved to the low bits so that it makes a short varint.
[[nodiscard]] inline std::uint64_t fold_lane(std::uint64_t counter) {
  return (counter % lane_size) << 2 | counter / lane_size;
}
/// The inverse. Throws `Error` (limit) if the result is no counter.
[[nodiscard]] std::uint64_t unfold_lane(std::uint64_t folded);
[[noreturn]] void refuse_counter();

}  // namespace aunar::detail
