#pragma once

// What two replicas compare by ranges of writers: their versions, or what they have removed.

#include <aunar/codec/digest.hpp>

#include "causal/ranges.hpp"

#include <optional>

namespace aunar::detail {

/// A version up to this size is sent whole. That is some 400 writers, and costs less than another round trip.
inline constexpr std::size_t largest_whole_version = 4096;

/// The writers from `first` to `last`.
struct WriterRange {
  Writer first = 0;
  Writer last = ~Writer{0};
};

struct DotSets {
  /// Of a version, all its dots. Of removals, those that name no fact.
  Ranges dots;
  /// Of removals, those that name hollow items.
  Ranges hollow;

  /// The sets of an encoded version, or nothing if these bytes are no context.
  [[nodiscard]] static std::optional<DotSets> of_version(ByteView version);
  /// The removals of an encoded delta or state, or nothing if it is no document, or would take long to read.
  [[nodiscard]] static std::optional<DotSets> of_removals(ByteView delta);

  [[nodiscard]] Digest digest(WriterRange writers) const;
};

/// Appends those of `ranges` that are by these writers. O(log n), and O(1) for each.
void append_within(Ranges& out, const Ranges& ranges, WriterRange writers);
[[nodiscard]] Bytes encode_version(const Ranges& dots);

/// Whether a delta names dots of many writers that a replica at version `known` has seen. A difference does once that
/// replica has missed a removal, since nothing says of what.
[[nodiscard]] bool repeats_many_writers(ByteView delta, ByteView known);
/// A delta without the live facts that `known` has, and without the removals that its replica has `alike`. It is
/// nothing if that was all.
[[nodiscard]] std::optional<Bytes> without_repeats(ByteView delta, ByteView known, const Ranges& alike);

}  // namespace aunar::detail
