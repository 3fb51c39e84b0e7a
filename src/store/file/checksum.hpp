#pragma once

#include <aunar/codec/bytes.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>

namespace aunar::detail {

/// XXH3 of `bytes`, seeded with XXH3 of `fields`, each of which is written as a varint.
template <class... Fields>
[[nodiscard]] std::uint64_t checksum(ByteView bytes, Fields... fields) {
  ByteWriter out;
  out.reserve(10 * sizeof...(fields));
  (out.varint(fields), ...);
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), XXH3_64bits(out.view().data(), out.size()));
}

}  // namespace aunar::detail
