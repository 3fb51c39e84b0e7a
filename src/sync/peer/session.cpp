#include "sync/peer/session.hpp"

#include "sync/peer/channel.hpp"

#include <cassert>

namespace aunar::detail {
namespace {

constexpr std::size_t max_held_acks = 1024;
constexpr std::size_t max_presences = 65'536;
constexpr std::size_t max_documents_passed_over = 1024;

[[noreturn]] void deny(std::string_view what, std::string_view document) {
  throw Error(ErrorCode::denied,
              "this connection may not " + std::string(what) + " " + wire::documents_in_words(document));
}

}  // namespace

PeerSession::PeerSession(const Selection& selection, const Grant& grant, wire::Greeting greeting, std::uint64_t client,
                         bool verify)
    : terms_(selection, grant, std::move(greeting)), peer_writes_(grant.write), client_(client) {
  if (verify) auditor_.emplace();
  for (const std::string& name : terms_.peer().selection.documents) {
    if (!name.starts_with(grant.prefix)) deny("use", name);
  }
  const std::string& prefix = terms_.peer().selection.prefix;
  if (!prefix.starts_with(grant.prefix) && !grant.prefix.starts_with(prefix)) deny("use", prefix + "…");
}

void PeerSession::admit(const wire::Message& message) {
  if (const auto* change = std::get_if<wire::Change>(&message)) {
    if (!peer_writes_ || !terms_.shares(change->document)) deny("change", change->document);
  } else if (const auto* presence = std::get_if<Presence>(&message)) {
    admit_presence(*presence);
  } else if (const auto* audit = std::get_if<wire::Audit>(&message)) {
    for (const std::string& document : audit->documents) {
      if (!terms_.shares(document)) deny("use", document);
    }
  } else if ((!auditor_ && std::holds_alternative<wire::Fingerprints>(message)) ||
             (!feed_ &&
              (std::holds_alternative<wire::Ack>(message) || std::holds_alternative<wire::Versions>(message)))) {
    throw Error(ErrorCode::damaged, "an answer came before any question");
  }
}

void PeerSession::admit_presence(const Presence& presence) {
  if (!terms_.shares(presence.document)) deny("be present in", presence.document);
  if (presence.client == 0) {
    put_presence(own_presence_, presence.document, presence.json);
  } else {
    check_presence(presence.json);
  }
  if (present_.size() >= max_presences) throw Error(ErrorCode::limit, "too many clients are present");
}

bool PeerSession::store(const wire::Change& change, Storage& storage, const Limits& limits) {
  if (passed_over_.contains(change.document)) return false;
  try {
    check_message_size(change.passed_over, limits);
    return storage.merge(change.document, change.delta, terms_.peer().incarnation, limits);
  } catch (const StorageDamage&) {
    throw;
  } catch (const Error& error) {
    const bool sound = error.code() == ErrorCode::limit || error.code() == ErrorCode::diverged;
    if (!sound || passed_over_.size() == max_documents_passed_over) {
      throw Error(error.code(), "in " + wire::documents_in_words(change.document) + ": " + error.what());
    }
    passed_over_.emplace(change.document, error);
    return false;
  }
}

std::optional<Error> PeerSession::shortfall(const OutStream& out) const {
  if (passed_over_.empty()) return std::nullopt;
  const bool all_else_went = stored_here_ && feed_ && feed_->idle() && !asked_ && !out.has_queued();
  if (!all_else_went && fences_stored_ - fences_acked_ < max_unacked_fences) return std::nullopt;
  const auto& [document, why] = *passed_over_.begin();
  return Error(why.code(), wire::documents_in_words(document, passed_over_.size()) + " did not sync: " + why.what());
}

void PeerSession::take(wire::Message message) {
  if (const auto* fence = std::get_if<wire::Fence>(&message)) {
    ++fences_stored_;
    stored_here_ = !fence->more;
  } else if (const auto* ack = std::get_if<wire::Ack>(&message)) {
    feed_->take(*ack);
    stored_here_ = !ack->more;
  } else if (auto* versions = std::get_if<wire::Versions>(&message)) {
    feed_->take(std::move(*versions));
  } else if (auto* audit = std::get_if<wire::Audit>(&message)) {
    audited_ = std::move(*audit);
  } else if (auto* fingerprints = std::get_if<wire::Fingerprints>(&message)) {
    auditor_->take(std::move(*fingerprints));
  } else if (const auto* presence = std::get_if<Presence>(&message)) {
    if (presence->json.empty()) {
      present_.erase({presence->document, presence->client});
    } else {
      present_.emplace(presence->document, presence->client);
    }
  } else {
    if (const auto* ask = std::get_if<wire::Ask>(&message)) asked_ = ask->digest;
    stored_here_ = false;
  }
}

bool PeerSession::hold(std::uint64_t ticket) {
  assert(fences_held_ <= fences_stored_ && (held_.empty() || held_.back().ticket <= ticket));
  if (fences_held_ == fences_stored_) return false;
  fences_held_ = fences_stored_;
  if (held_.size() == max_held_acks) held_.pop_back();
  held_.push_back({ticket, fences_stored_});
  return true;
}

void PeerSession::release(std::uint64_t ticket) {
  for (; !held_.empty() && held_.front().ticket <= ticket; held_.pop_front()) fences_released_ = held_.front().fences;
  assert(fences_released_ <= fences_stored_);  // Nothing is acknowledged before it is stored.
}

void PeerSession::show(const PresenceKey& key) {
  if (key.second != client_ && terms_.shares(key.first) && terms_.peer_knows(key.first)) to_show_.insert(key);
}

void PeerSession::pump(PollView& view, OutStream& out, const PresenceBoard& board,
                       FunctionRef<std::optional<std::uint64_t>(AckKey)> row) {
  while (!to_show_.empty() && out.has_room()) {
    auto key = to_show_.extract(to_show_.begin());
    const auto found = board.find(key.value());
    out.queue(Presence{std::move(key.value().first), key.value().second, found == board.end() ? "" : found->second});
  }
  if (!view.options.hold) fences_released_ = fences_stored_;
  if (!fences_released_) return;
  if (!feed_) feed_.emplace(saved_ = row(terms_.key()), view.extent);

  if (asked_ && out.has_room()) {
    Summary summary = terms_.summary(view.storage);
    out.queue(wire::digest_of(summary) == *asked_ ? wire::Versions{} : wire::Versions{std::move(summary)});
    asked_.reset();
  }
  if (!ack_at_ && *fences_released_ != fences_acked_) ack_at_ = view.now + view.options.ack_delay;
  if (!passed_over_.empty()) ack_at_.reset();
  const bool ack_due = ack_at_ && view.now >= *ack_at_;
  // Changes go ahead of the ack, so a peer that stops at its ack has all that we had by then.
  feed_->pump(view, terms_, out, ack_due || audited_, stored_here_ || !peer_writes_);
  if (audited_ && out.has_room()) out.queue(answer_audit(view.storage, *std::exchange(audited_, std::nullopt)));
  if (auditor_) auditor_->pump(view.storage, terms_, feed_->refused(), complete() && feed_->stored_there(), out);
  ack_blocked_ = !out.has_room();
  if (ack_at_ && (ack_due || out.has_queued()) && !ack_blocked_) {
    fences_acked_ = *fences_released_;
    ack_at_.reset();
    out.queue(wire::Ack{fences_acked_, !feed_->idle()});
    if (!feed_->idle()) feed_->owe_fence();
  }
}

void PeerSession::schedule(std::optional<Milliseconds>& wake_at) const {
  if (ack_at_ && !ack_blocked_) wake_by(wake_at, *ack_at_);
  if (feed_ && feed_->wake_at()) wake_by(wake_at, *feed_->wake_at());
}

std::optional<std::uint64_t> PeerSession::unsaved() const {
  return feed_ && feed_->acked() != saved_ ? feed_->acked() : std::nullopt;
}

void PeerSession::describe(PeerStatus& status) const {
  status.connected = true;
  status.stored_here = complete();
  status.verifying = auditor_ && !auditor_->done();
  status.grant = terms_.peer().grant;
  status.selection = terms_.peer().selection;
  if (!feed_) return;
  status.stored_there = feed_->stored_there();
  status.refused.assign(feed_->refused().begin(), feed_->refused().end());
}

}  // namespace aunar::detail
