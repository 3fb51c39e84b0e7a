#pragma once

#include <aunar/error.hpp>
#include <aunar/lattice/codec.hpp>

#include <concepts>

namespace aunar {

/// What a set, a register or a map's key can hold. It is kept in its own order, so equal ones must be interchangeable.
template <class T>
concept Element = std::copyable<T> && std::totally_ordered<T> && Encodable<T>;

namespace detail {

/// Refuses NaN at any depth, which would break the order of whatever held it.
template <class T>
void expect_ordered(const T& element) {
  const T& itself = element;
  if (element != itself) throw Error(ErrorCode::invalid_input, "NaN cannot be kept: it does not equal itself");
}

/// Reads a count, then keys that must come in rising order, and lets `add(key)` read what follows each.
/// `add` returns the key where it keeps it.
template <Element Key, class Add>
void read_sorted(ByteReader& in, Add add) {
  const Key* previous = nullptr;
  for (std::size_t left = in.count(); left > 0; --left) {
    Key key = Codec<Key>::read(in);
    if (previous != nullptr && !(*previous < key)) in.fail("keys are out of order");
    previous = &add(std::move(key));
  }
}

}  // namespace detail
}  // namespace aunar
