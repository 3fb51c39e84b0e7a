#include "sync/peer/intake.hpp"

#include <aunar/codec/envelope.hpp>

namespace aunar::detail {
namespace {

// The bytes do not count the oldest change, which may be as large as any message.
constexpr std::size_t max_bytes_aside = 32 * max_frame_bytes;
constexpr std::size_t max_changes_aside = 4096;

}  // namespace

bool Intake::store(wire::Change& change, Storage& storage, Sideline* sideline, const Limits& limits,
                   PassedOver& passed_over) {
  const std::string& document = change.document;
  if (passed_over.contains(document)) return false;
  bool changed = false;
  passed_over.attempt(document, [&] {
    check_message_size(change.passed_over, limits);
    const auto earlier = latest_.find(document);
    if (earlier == latest_.end() &&
        (sideline == nullptr || !sideline->takes(Chore::Kind::merge, document, claimed_size(change.delta)))) {
      changed = storage.merge_by(user_, document, change.delta, peer_, limits);
      return;
    }
    const auto chore = std::make_shared<Chore>(Chore::Kind::merge, document, std::move(change.delta));
    chore->limits = limits;
    chore->origin = peer_;
    chore->user = user_;
    chore->follow_on_from(storage);
    chore->broken = earlier == latest_.end() ? std::make_shared<bool>(false) : earlier->second->broken;
    bytes_aside_ += aside_.emplace_back(Aside{chore, fences_, chore->bytes.size()}).bytes;
    latest_[document] = chore;
    sideline->start(chore);
  });
  return changed;
}

void Intake::settle(PassedOver& passed_over, std::vector<std::string>& changed) {
  for (Aside& aside : aside_) {
    if (!aside.chore->done) continue;
    const Chore& chore = *aside.chore;
    if (passed_over.attempt(chore.document, [&] { chore.check(); }) && chore.changed) changed.push_back(chore.document);
    if (const auto latest = latest_.find(chore.document); latest != latest_.end() && latest->second == aside.chore) {
      // An earlier one may have ended since it was looked at, and failed.
      if (*chore.broken && !passed_over.contains(chore.document)) continue;
      latest_.erase(latest);
    }
    bytes_aside_ -= aside.bytes;
    aside.chore = nullptr;
  }
  std::erase_if(aside_, [](const Aside& aside) { return !aside.chore; });
}

bool Intake::full() const noexcept {
  return busy() && (bytes_aside_ - aside_.front().bytes >= max_bytes_aside || aside_.size() >= max_changes_aside);
}

}  // namespace aunar::detail
