#pragma once

#include <cstddef>
#include <cstdint>

namespace aunar {

/// How deep a document may nest. It bounds every recursion, so that no input overflows a stack.
inline constexpr std::size_t max_nesting = 256;

/// Dot counters stay below this, so that JavaScript holds them exactly.
inline constexpr std::uint64_t counter_limit = std::uint64_t{1} << 53;

namespace detail {
/// A writer's counters fall into four lanes, so that one kind of event can be numbered without gaps however it
/// alternates with others. The encoding keeps the start of each lane as short as the start of the first.
inline constexpr std::uint64_t lane_size = counter_limit / 4;
}  // namespace detail

/// The limits that a program may set.
struct Limits {
  /// The size of one input, decompressed and decoded. It never applies to a join's result or a store's own data.
  std::size_t max_input_bytes = std::size_t{1} << 30;
};

}  // namespace aunar
