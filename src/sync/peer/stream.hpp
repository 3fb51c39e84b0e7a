#pragma once

// The two halves of a session's ordered stream of messages, over numbered frames that may be lost or reordered.

#include "sync/peer/wire.hpp"

#include <deque>
#include <map>

namespace aunar::detail {

/// Packs messages into numbered payloads, and keeps to a window of those that have no receipt.
class OutStream {
 public:
  struct Payload {
    std::uint64_t number = 0;
    std::size_t size = 0;
    /// Kept only if it may have to be sent again.
    Bytes bytes;
  };

  explicit OutStream(const PeerOptions& options) noexcept : options_(&options) {}

  /// Whether more should be queued. This is what bounds the memory that a slow peer costs.
  [[nodiscard]] bool has_room() const noexcept;
  [[nodiscard]] bool has_queued() const noexcept { return !queue_.empty(); }
  void queue(const wire::Message& message);

  /// The next payload to send, if the window allows one.
  [[nodiscard]] std::optional<Payload> next();
  /// Whether the window will soon need a receipt.
  [[nodiscard]] bool wants_receipt() const noexcept;
  /// Says whether the receipt was news. Throws `Error` (damaged) if it is for frames that were never sent.
  bool take_receipt(std::uint64_t receipt, std::uint64_t assembled);
  [[nodiscard]] const std::deque<Payload>& in_flight() const noexcept { return in_flight_; }

 private:
  void pack_part(ByteWriter& out, std::size_t room);
  void pop();

  const PeerOptions* options_;
  std::deque<Bytes> queue_;
  std::size_t queued_bytes_ = 0;
  // Of the first message in the queue, if it is going in parts.
  Digest digest_;
  std::size_t offset_ = 0;
  std::uint64_t first_part_ = 0;
  std::deque<Payload> in_flight_;
  std::size_t bytes_in_flight_ = 0;
  std::uint64_t last_number_ = 0;
};

/// Puts payloads in order, and unpacks their messages.
class InStream {
 public:
  /// Appends the messages that this payload completes. Throws `Error` as `wire::decode_message` does.
  void take(std::uint64_t number, Bytes payload, Assembly& assembly, const Limits& limits,
            std::vector<wire::Message>& messages);
  [[nodiscard]] std::uint64_t receipt() const noexcept { return receipt_; }
  /// While a message that is too large is coming, how much of it the sender may leave out. Otherwise 0.
  [[nodiscard]] std::uint64_t skip_to() const noexcept { return skip_to_; }

 private:
  void unpack(ByteView payload, Assembly& assembly, const Limits& limits, std::vector<wire::Message>& messages);
  void pass_over(const MessagePart& part, const Limits& limits, std::vector<wire::Message>& messages);

  std::uint64_t skip_to_ = 0;
  std::uint64_t receipt_ = 0;
  std::map<std::uint64_t, Bytes> early_;
  std::size_t early_bytes_ = 0;
};

}  // namespace aunar::detail
