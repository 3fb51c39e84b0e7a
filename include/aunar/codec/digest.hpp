#pragma once

#include <aunar/codec/bytes.hpp>

#include <array>
#include <string>

namespace aunar {

/// A 128-bit BLAKE2b hash, for telling whether two replicas hold the same state.
struct Digest {
  std::array<std::byte, 16> bytes{};

  [[nodiscard]] static Digest of(ByteView content);
  [[nodiscard]] std::string hex() const;
  bool operator==(const Digest&) const = default;
};

}  // namespace aunar
