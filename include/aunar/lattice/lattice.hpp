#pragma once

#include <concepts>

namespace aunar {

/// A value that replicas merge. `T{}` is the bottom, and `a.join(b)` makes `a` the least upper bound of both:
/// join is commutative, associative and idempotent, and joining the bottom changes nothing.
/// A mutator changes the value and returns a delta of the same type, which has that effect wherever it is joined.
template <class T>
concept Lattice = std::regular<T> && requires(T& value, const T& other) { value.join(other); };

/// The join of two values, as a new one.
template <Lattice T>
[[nodiscard]] T joined(T left, const T& right) {
  left.join(right);
  return left;
}

/// The order that join induces: whether `later` holds all that `earlier` does. Costs a copy and a join.
template <Lattice T>
[[nodiscard]] bool precedes(const T& earlier, const T& later) {
  return joined(later, earlier) == later;
}

/// Whether each holds something that the other lacks.
template <Lattice T>
[[nodiscard]] bool concurrent(const T& left, const T& right) {
  const T both = joined(left, right);
  return both != left && both != right;
}

namespace detail {

/// Throws what joining the two would, if the type can tell, so that a composite can refuse before any part changes.
template <Lattice T>
void expect_joinable(const T& value, const T& other) {
  if constexpr (requires { value.expect_joinable(other); }) value.expect_joinable(other);
}

}  // namespace detail
}  // namespace aunar
