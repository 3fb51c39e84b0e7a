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
