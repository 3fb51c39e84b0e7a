#pragma once

// The two halves of a session's ordered stream of messages, over numbered frames that may be lost or reordered.

#include "sync/peer/pace.hpp"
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
    /// When it went, if it asked for a receipt at once.
    std::optional<Milliseconds> asked_at;
  };

  explicit OutStream(const PeerOptions& options) noexcept : options_(&options) {}
  /// From now on, a document's small messages pass other documents' large ones, and the window follows the line.
  void interleave() noexcept { pace_.emplace(options_->window_bytes); }

  /// Whether more should be queued. This is what bounds the memory that a slow peer costs.
  [[nodiscard]] bool has_room() const noexcept;
  /// Likewise for what can wait, and must leave room for what cannot. If not, a receipt will have been asked for.
  [[nodiscard]] bool is_half_free() const noexcept;
  /// Likewise for a message that may prove small, and then would pass a large one.
  [[nodiscard]] bool has_room_beside() const noexcept;
  /// Whether so many bytes about a document may be queued all the same, since they would pass a large message.
  [[nodiscard]] bool can_overtake(const std::string& document, std::size_t bytes) const;
  [[nodiscard]] bool has_large() const noexcept { return large_ != 0; }
  [[nodiscard]] bool has_queued() const noexcept { return !queue_.empty() || !overtaking_.empty(); }
  void queue(const wire::Message& message);

  /// The next payload to send, if the window allows one.
  [[nodiscard]] std::optional<Payload> next(Milliseconds now);
  /// Says whether the receipt was news. Throws `Error` (damaged) if it is for frames that were never sent.
  bool take_receipt(std::uint64_t receipt, std::uint64_t assembled, Milliseconds now);
  [[nodiscard]] const std::deque<Payload>& in_flight() const noexcept { return in_flight_; }
  /// Whether some of those asked for a receipt at once.
  [[nodiscard]] bool awaits_receipt() const noexcept;

 private:
  struct Queued {
    Bytes bytes;
    /// Counts up through both queues.
    std::uint64_t serial = 0;
    /// The document that it is about, while interleaving.
    std::optional<std::string> document;
  };

  [[nodiscard]] std::size_t window() const noexcept { return pace_ ? pace_->window() : options_->window_bytes; }
  [[nodiscard]] bool is_large(std::size_t bytes) const noexcept;
  /// Whether the queue has a message that one about this document may not pass.
  [[nodiscard]] bool holds_back(const std::string& document) const;
  [[nodiscard]] bool wants_receipt() const noexcept;
  void pack_overtaking(ByteWriter& out);
  void pack_in_order(ByteWriter& out);
  void pack_part(ByteWriter& out, std::size_t room);
  void pop();

  const PeerOptions* options_;
  std::optional<Pace> pace_;
  std::deque<Queued> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t last_serial_ = 0;
  /// How many in the queue are large, the largest since none was, and how many are about each document.
  std::size_t large_ = 0;
  std::size_t largest_ = 0;
  std::map<std::string, std::size_t> documents_;
  /// These may go before older messages of the queue. None of the queue goes before an older one of these.
  std::deque<Queued> overtaking_;
  std::size_t overtaking_bytes_ = 0;
  bool overtook_ = false;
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
