#pragma once

#include <compare>
#include <cstdint>

namespace aunar {

/// Names one history of edits. Two replicas must never write as the same writer.
using Writer = std::uint64_t;

/// A writer from the system's random source.
[[nodiscard]] Writer random_writer();

/// Names one event. Counters start at 1, so `Dot{}` names nothing.
struct Dot {
  Writer writer = 0;
  std::uint64_t counter = 0;

  auto operator<=>(const Dot&) const = default;
  explicit operator bool() const noexcept { return counter != 0; }
  Dot operator+(std::uint64_t steps) const noexcept { return {writer, counter + steps}; }
};

/// `length` consecutive dots of one writer.
struct DotRange {
  Dot first;
  std::uint64_t length = 1;

  auto operator<=>(const DotRange&) const = default;
  [[nodiscard]] Dot last() const noexcept { return first + (length - 1); }
  /// The dot just after the range.
  [[nodiscard]] Dot end() const noexcept { return first + length; }
  [[nodiscard]] bool contains(Dot dot) const noexcept { return first <= dot && dot < end(); }
};

}  // namespace aunar
