#pragma once

#include "sync/peer/audit.hpp"
#include "sync/peer/presence.hpp"

namespace aunar::detail {

/// The presence that a replica can show its peers, by document and client. Its own is client 0.
using PresenceKey = std::pair<std::string, std::uint64_t>;
using PresenceBoard = std::map<PresenceKey, std::string>;

/// The conversation with one peer from one pair of hellos on, in messages that arrive once and in order.
class PeerSession {
 public:
  /// `client` is this peer's number on the presence board.
  PeerSession(const Selection& selection, const Grant& grant, wire::Greeting greeting, std::uint64_t client,
              bool verify);

  /// Throws `Error` if the peer may not say this. It is checked before anything is stored.
  void admit(const wire::Message& message);
  /// Merges an admitted change, and says whether it was new. If it is too large or has diverged, it and its document's
  /// later changes are passed over, and nothing more is acknowledged.
  bool store(const wire::Change& change, Storage& storage, const Limits& limits);
  /// Why the session must end for a change that was passed over, once all else has been exchanged.
  [[nodiscard]] std::optional<Error> shortfall(const OutStream& out) const;
  /// Takes an admitted message. A change must have been given to `store`.
  void take(wire::Message message);
  /// Holds back the acks, or the first answer, that have become due, until `release(ticket)`. Says if there were any.
  bool hold(std::uint64_t ticket);
  void release(std::uint64_t ticket);

  /// Notes that the peer must be told of this entry of the board, if it concerns it.
  void show(const PresenceKey& key);
  /// Queues what is due. `row` looks in the ack table.
  void pump(PollView& view, OutStream& out, const PresenceBoard& board,
            FunctionRef<std::optional<std::uint64_t>(AckKey)> row);
  void schedule(std::optional<Milliseconds>& wake_at) const;

  /// The position for the peer's row of the ack table, if that is out of date.
  [[nodiscard]] std::optional<std::uint64_t> unsaved() const;
  void saved() { saved_ = feed_->acked(); }

  void describe(PeerStatus& status) const;
  [[nodiscard]] const Terms& terms() const noexcept { return terms_; }
  [[nodiscard]] std::uint64_t client() const noexcept { return client_; }
  /// What the peer has shown us and not cleared: its own presence, and that of its other clients.
  [[nodiscard]] const std::set<PresenceKey>& present() const noexcept { return present_; }

 private:
  struct Held {
    std::uint64_t ticket = 0;
    std::uint64_t fences = 0;
  };

  void admit_presence(const Presence& presence);
  [[nodiscard]] bool complete() const noexcept { return stored_here_ && passed_over_.empty(); }

  Terms terms_;
  bool peer_writes_;
  std::uint64_t client_;
  std::optional<Feed> feed_;
  std::optional<std::uint64_t> saved_;
  std::optional<Digest> asked_;
  bool stored_here_ = false;
  std::optional<wire::Audit> audited_;
  std::optional<Auditor> auditor_;
  /// The documents whose changes are passed over, and why.
  std::map<std::string, Error> passed_over_;

  // The peer's fences: those stored here, those that `hold` has seen, those that may be acknowledged, and those that
  // were.
  std::uint64_t fences_stored_ = 0;
  std::optional<std::uint64_t> fences_held_;
  std::optional<std::uint64_t> fences_released_;
  std::uint64_t fences_acked_ = 0;
  std::deque<Held> held_;
  std::optional<Milliseconds> ack_at_;
  bool ack_blocked_ = false;

  std::set<PresenceKey> to_show_;
  std::set<PresenceKey> present_;
  PresenceByDocument own_presence_;
};

}  // namespace aunar::detail
