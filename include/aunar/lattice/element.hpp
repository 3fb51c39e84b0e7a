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

}  // namespace detail
}  // namespace aunar
