#include "mailbox/simulation/mailbox_device.hpp"

namespace aunar::sim::detail {

MailboxDevice::MailboxDevice(SyncedFolder& folder, std::size_t copy, Selection selection, std::chrono::seconds grace,
                             bool put_replaces, std::uint64_t seed)
    : random_(seed),
      mailbox_(folder.open(copy)),
      // A log this short makes some blobs come from it, and others from the state.
      storage_({.log_bytes = 400, .random = [this] { return random_.next(); }}),
      settings_{.selection = std::move(selection),
                .grace = grace,
                .put_replaces = put_replaces,
                .clock = [&folder] { return folder.now(); },
                .random = [this] { return random_.next(); }},
      protocol_(std::in_place, ailing_, settings_) {}

Delta MailboxDevice::change(const std::string& document, FunctionRef<void(Transaction&)> edit) {
  Delta delta;
  storage_.change(document, [&](Document& replica) { return delta = replica.change(edit); });
  return delta;
}

std::optional<aunar::detail::MailboxRequest::Kind> MailboxDevice::step(bool verify) {
  if (!std::exchange(in_pass_, true)) {
    protocol_->begin(verify);
    const Summary summary = storage_.summary(selection());
    for (const auto& [document, version] : summary.versions) {
      if (!has_rotted(document)) versions_at_start_[document] = Version::decode(version);
    }
  }
  const auto request = protocol_->next();
  if (request) {
    perform(*request, *mailbox_, *protocol_);
    return request->kind;
  }
  in_pass_ = false;
  if (random_.chance(0.5)) saved_memory_ = protocol_->memory();
  return std::nullopt;
}

void MailboxDevice::evict(const std::string& document) {
  if (storage_.evict(document)) versions_at_start_.erase(document);
}

void MailboxDevice::crash(bool mid_request) {
  if (mid_request) step();
  protocol_.emplace(ailing_, settings_, saved_memory_);
  in_pass_ = false;
}

void MailboxDevice::rot(const std::string& document, AilingStorage::Damage damage) {
  if (storage_.value(document).version().empty()) return;
  ailing_.damaged[document] = damage;
  versions_at_start_.erase(document);
}

void MailboxDevice::overwrite(const Image& image, bool in_use) {
  storage_ = MemoryStorage<>(image.storage);
  mend();
  saved_memory_ = image.memory;
  versions_at_start_.clear();
  if (!in_use) crash(false);
}

}  // namespace aunar::sim::detail
