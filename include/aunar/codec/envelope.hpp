#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/limits.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace aunar::detail {

/// What an envelope holds. There is room for fifteen.
enum class Format : std::uint8_t {
  document = 1,  ///< A document's delta or state.
  version = 2,
  cursor = 3,
  value = 4,  ///< Any other lattice.
  bundle = 5,
  summary = 6,
  message = 7,  ///< Of the peer protocol.
  encrypted = 8,
  history = 9,
};

/// Wraps a body with its format, the format's version and a checksum, and compresses it if that pays.
/// The body is `sections` end to end. Each is compressed with its own statistics, so keep like bytes together.
[[nodiscard]] Bytes seal(Format format, std::span<const ByteView> sections);
[[nodiscard]] inline Bytes seal(Format format, ByteView body) { return seal(format, std::span(&body, 1)); }

/// The format that sealed bytes claim, unchecked.
[[nodiscard]] std::optional<Format> claimed_format(ByteView sealed) noexcept;

/// The size that sealed bytes claim for their body once it is expanded, unchecked.
[[nodiscard]] std::uint64_t claimed_size(ByteView sealed) noexcept;

/// The checked body of an envelope. It may point into the sealed bytes, which must outlive it.
class Unsealed {
 public:
  /// Throws `Error`: damaged, newer_format, limit, or wrong_kind if the bytes hold another format.
  Unsealed(Format format, ByteView sealed, const Limits& limits = {});
  [[nodiscard]] ByteView body() const noexcept { return expanded_.empty() ? stored_ : ByteView(expanded_); }

 private:
  ByteView stored_;
  Bytes expanded_;
};

}  // namespace aunar::detail
