#pragma once

#include "sync/peer/stream.hpp"

#include <set>

namespace aunar::detail {

/// A sender stops at this many fences with no ack.
inline constexpr std::size_t max_unacked_fences = 1024;

/// The storage and the time during one `poll`. Peers that have got equally far share one read of the log.
class PollView {
 public:
  PollView(Storage& source, const PeerOptions& settings, Milliseconds time)
      : storage(source), options(settings), extent(source.extent()), now(time) {}

  [[nodiscard]] const std::vector<LogEntry>& entries(std::uint64_t after);

  Storage& storage;
  const PeerOptions& options;
  const LogExtent extent;
  const Milliseconds now;

 private:
  std::map<std::uint64_t, std::vector<LogEntry>> reads_;
};

/// What the two greetings of a session settle.
class Terms {
 public:
  Terms(const Selection& selection, const Grant& grant, wire::Greeting peer);

  [[nodiscard]] const wire::Greeting& peer() const noexcept { return peer_; }
  [[nodiscard]] AckKey key() const noexcept { return key_; }
  /// Whether both sides select a document, and the peer may read it.
  [[nodiscard]] bool shares(std::string_view document) const { return shared_ && shared_->contains(document); }
  [[nodiscard]] Summary summary(Storage& storage) const { return shared_ ? storage.summary(*shared_) : Summary{}; }
  [[nodiscard]] bool peer_knows(std::string_view document) const { return document.starts_with(peer_.grant.prefix); }
  [[nodiscard]] bool peer_accepts(std::string_view document) const { return peer_.grant.write && peer_knows(document); }

 private:
  wire::Greeting peer_;
  std::optional<Selection> shared_;
  AckKey key_;
};

/// Sends one peer what it lacks: from its row of the ack table if the log reaches back that far, and otherwise from the
/// versions that it states. Then it follows the log.
class Feed {
 public:
  /// `ack` is the peer's row.
  Feed(std::optional<std::uint64_t> ack, const LogExtent& extent);

  /// These throw `Error` (damaged) on a message that nothing asked for.
  void take(wire::Versions versions);
  void take(const wire::Ack& ack);

  /// Queues what is due, while `out` has room. With `hurry`, a delta group does not wait for its time.
  /// `stored_here` says that nothing more is coming from the peer.
  void pump(PollView& view, const Terms& terms, OutStream& out, bool hurry, bool stored_here);
  /// The peer has been told that more is coming, so it must be told when no more is.
  void owe_fence() noexcept { fence_owed_ = true; }

  /// Whether all was queued at the last `pump`, and whether all that has been acknowledged.
  [[nodiscard]] bool idle() const noexcept { return following_ && !fence_owed_ && group_.empty(); }
  [[nodiscard]] bool stored_there() const noexcept { return idle() && fences_.empty(); }
  /// The position for the peer's row.
  [[nodiscard]] std::optional<std::uint64_t> acked() const { return refused_.empty() ? acked_ : std::nullopt; }
  [[nodiscard]] const std::set<std::string>& refused() const noexcept { return refused_; }
  [[nodiscard]] std::optional<Milliseconds> wake_at() const noexcept { return wake_at_; }

 private:
  enum class Phase { must_ask, asking, catching_up, streaming };

  void ask(PollView& view, const Terms& terms, OutStream& out, bool stored_here);
  void catch_up(PollView& view, const Terms& terms, OutStream& out);
  void gather(PollView& view, const Terms& terms);
  void stream(PollView& view, const Terms& terms, OutStream& out, bool hurry);

  Phase phase_ = Phase::must_ask;
  /// Entries up to here are sent, gathered, not for this peer, or covered by the catch-up.
  std::uint64_t cursor_ = 0;
  bool following_ = false;

  /// In a catch-up: our documents that are yet to be compared, and the peer's.
  Summary ours_;
  Summary theirs_;

  std::map<std::string, std::vector<Bytes>> group_;
  std::size_t group_bytes_ = 0;
  std::optional<Milliseconds> flushed_at_;
  std::optional<Milliseconds> wake_at_;

  /// The positions of the fences that await their acks.
  std::deque<std::uint64_t> fences_;
  std::uint64_t fences_acked_ = 0;
  bool fence_owed_ = true;
  std::optional<std::uint64_t> acked_;
  std::set<std::string> refused_;
};

}  // namespace aunar::detail
