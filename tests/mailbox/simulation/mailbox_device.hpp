#pragma once

#include <aunar/document/document.hpp>
#include <aunar/sim/random.hpp>
#include <aunar/sync/memory_storage.hpp>

#include "mailbox/simulation/ailing_storage.hpp"
#include "mailbox/simulation/synced_folder.hpp"
#include "sync/mailbox/protocol.hpp"

namespace aunar::sim::detail {

using Versions = std::map<std::string, Version, std::less<>>;

/// A simulated replica that runs the mailbox protocol on its copy of a folder.
class MailboxDevice {
 public:
  MailboxDevice(SyncedFolder& folder, std::size_t copy, Selection selection, std::chrono::seconds grace,
                bool put_replaces, std::uint64_t seed);
  MailboxDevice(const MailboxDevice&) = delete;
  MailboxDevice& operator=(const MailboxDevice&) = delete;

  /// Commits an edit, and returns its delta.
  Delta change(const std::string& document, FunctionRef<void(Transaction&)> edit);
  void evict(const std::string& document);
  void delete_document(const std::string& document) { storage_.delete_document(document); }
  /// Makes the next request of a pass, beginning one if need be. Returns its kind, or nothing when the pass ends.
  std::optional<aunar::detail::MailboxRequest::Kind> step(bool verify = false);
  /// Loses all but its documents and what it last saved. With `mid_request`, it first makes one more request.
  void crash(bool mid_request);

  /// Damages its own copy of a document, if it has one.
  void rot(const std::string& document, AilingStorage::Damage damage);
  void mend() { ailing_.damaged.clear(); }
  [[nodiscard]] bool has_rotted(const std::string& document) const { return ailing_.damaged.contains(document); }
  [[nodiscard]] bool names(const std::string& document) const {
    return protocol_->skipped_documents().contains(document);
  }

  /// What a store's file holds.
  struct Image {
    MemoryStorage<> storage;
    Bytes memory;
  };
  [[nodiscard]] Image image() const { return {storage_, saved_memory_}; }
  /// Writes `image` over its store. If it is `in_use`, the protocol goes on with what it remembers.
  void overwrite(const Image& image, bool in_use);

  [[nodiscard]] Delta state(const std::string& document) { return storage_.value(document).state(); }
  [[nodiscard]] const Selection& selection() const noexcept { return settings_.selection; }
  /// What it had when its latest pass began, of the documents that it has been able to give since.
  [[nodiscard]] const Versions& versions_at_start() const noexcept { return versions_at_start_; }
  [[nodiscard]] bool settled() const noexcept { return protocol_->settled(); }

 private:
  Random random_;
  std::unique_ptr<Mailbox> mailbox_;
  MemoryStorage<> storage_;
  AilingStorage ailing_{storage_};
  aunar::detail::MailboxSettings settings_;
  std::optional<aunar::detail::MailboxProtocol> protocol_;
  Bytes saved_memory_;
  bool in_pass_ = false;
  Versions versions_at_start_;
};

}  // namespace aunar::sim::detail
