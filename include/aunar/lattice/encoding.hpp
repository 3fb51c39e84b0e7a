#pragma once

#include <aunar/codec/envelope.hpp>
#include <aunar/error.hpp>
#include <aunar/lattice/codec.hpp>
#include <aunar/lattice/lattice.hpp>
#include <aunar/limits.hpp>

#include <string_view>

namespace aunar {

/// A lattice that can be stored, synced and simulated: one with a `Codec`, and so a `type_name<T>()`.
template <class T>
concept Storable = Lattice<T> && Encodable<T>;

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

namespace detail {
/// Reads a type's name, and throws `Error` (wrong_kind) unless it is `expected`.
void expect_type(ByteReader& in, std::string_view expected);
}  // namespace detail

/// The value with its type's name, a format version and a checksum. Equal values give equal bytes.
template <Encodable T>
[[nodiscard]] Bytes encode(const T& value) {
  if constexpr (detail::SealsItself<T>) {
    return value.encode();
  } else {
    ByteWriter out;
    out.reserve(128);
    out.string(type_name<T>());
    Codec<T>::write(out, value);
    return detail::seal(detail::Format::value, out.view());
  }
}

/// Throws `Error`: damaged, newer_format, limit, or wrong_kind if the bytes hold another type.
template <Encodable T>
[[nodiscard]] T decode(ByteView bytes, const Limits& limits = {}) {
  if constexpr (detail::SealsItself<T>) {
    return T::decode(bytes, limits);
  } else {
    const detail::Unsealed envelope(detail::Format::value, bytes, limits);
    ByteReader in(envelope.body(), limits);
    detail::expect_type(in, type_name<T>());
    T value = Codec<T>::read(in);
    in.expect_done();
    return value;
  }
}

}  // namespace aunar
