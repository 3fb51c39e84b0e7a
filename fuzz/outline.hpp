#pragma once

#include <aunar/codec/bytes.hpp>

#include <string>
#include <vector>

// An input is an outline of bytes: it has marks where checksums, lengths and digests go, at any depth. They are worked
// out after a mutation, which so reaches what lies behind them. Bytes without marks stand for themselves.

namespace aunar::fuzz {

/// The pieces that an outline stands for. There is at least one.
[[nodiscard]] std::vector<Bytes> fill_in(std::string_view outline);

/// Ends one piece, and starts the next.
[[nodiscard]] std::string next_piece();
/// `inner`, then its checksum.
[[nodiscard]] std::string checksummed(const std::string& inner);
/// The length of `inner`, then itself.
[[nodiscard]] std::string sized(const std::string& inner);
/// `inner` as the only part of a message.
[[nodiscard]] std::string as_part(const std::string& inner);

/// The outline of an envelope, without compression, and of each envelope in it if it is a bundle or a summary.
[[nodiscard]] std::string outline_of(ByteView sealed);

}  // namespace aunar::fuzz
