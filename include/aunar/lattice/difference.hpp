#pragma once

#include <aunar/lattice/encoding.hpp>
#include <aunar/lattice/lattice.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace aunar {

/// Optional, to make sync cheaper. `value.difference(known)` is what `known` lacks of `value`: joined into `known`, it
/// has the effect of all of `value`. It precedes `value`, and is the bottom if there is nothing to add.
template <class T>
concept HasDifference = Lattice<T> && requires(const T& value) {
  { value.difference(value) } -> std::same_as<T>;
};

/// The type of a lattice's summary.
template <class T>
using VersionOf = std::remove_cvref_t<decltype(std::declval<const T&>().version())>;

/// Optional, to make catching up cheaper. `value.version()` is a small lattice that identifies the state: equal
/// versions mean equal states. `value.difference(version)` is what a replica at that version lacks.
template <class T>
concept HasVersion = Lattice<T> && Storable<VersionOf<T>> && requires(const T& value) {
  { value.difference(value.version()) } -> std::same_as<T>;
};

/// What `known` lacks of `value`, by the best means that `T` has. With none, it is all of `value` or the bottom.
template <Lattice T>
[[nodiscard]] T difference(const T& value, const T& known) {
  if constexpr (HasDifference<T>) {
    return value.difference(known);
  } else if constexpr (HasVersion<T>) {
    return value.difference(known.version());
  } else {
    return precedes(value, known) ? T{} : value;
  }
}

}  // namespace aunar
