#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/codec/digest.hpp>
#include <aunar/limits.hpp>

#include <cstdint>
#include <optional>

namespace aunar::detail {

[[nodiscard]] Digest read_digest(ByteReader& in);

/// A stretch of a message that is too large for one frame.
struct MessagePart {
  /// Of the whole message.
  Digest digest;
  std::uint64_t total = 0;
  std::uint64_t offset = 0;
  ByteView bytes;

  void write(ByteWriter& out) const;
  /// Throws `Error` (damaged).
  [[nodiscard]] static MessagePart read(ByteReader& in);
};

/// Throws `Error` (limit) if a message of this many bytes is too large.
void check_message_size(std::uint64_t size, const Limits& limits);

/// The start of one message in parts. It grows only as bytes arrive, and outlives a connection, so that a transfer that
/// was cut can go on from where it stopped.
class Assembly {
 public:
  [[nodiscard]] bool is_of(const MessagePart& part) const { return part.digest == digest_ && part.total == total_; }
  /// Whether there is no gap before `part`.
  [[nodiscard]] bool reaches(const MessagePart& part) const { return part.offset <= (is_of(part) ? size() : 0); }
  /// Adds a part that this `reaches`, and returns the message if that completes it. A part of another message starts
  /// afresh. Throws `Error` (damaged) if the whole does not have its digest.
  [[nodiscard]] std::optional<Bytes> add(const MessagePart& part);
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

 private:
  Digest digest_;
  std::uint64_t total_ = 0;
  Bytes bytes_;
};

}  // namespace aunar::detail
