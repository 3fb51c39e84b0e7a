#include "mailbox/simulation/synced_folder.hpp"

#include <algorithm>

namespace aunar::sim::detail {

class SyncedFolder::Access final : public Mailbox {
 public:
  Access(SyncedFolder& folder, std::size_t copy) : folder_(folder), copy_(copy) {}

  [[nodiscard]] MailboxTraits traits() const override { return {}; }

  std::vector<Blob> list() override {
    std::vector<Blob> blobs;
    for (const auto& [name, file] : folder_.files(copy_)) blobs.push_back(describe(name));
    return blobs;
  }

  std::optional<Bytes> get(const Blob& blob) override {
    const auto found = folder_.files(copy_).find(blob.name);
    if (found == folder_.files(copy_).end()) return std::nullopt;
    return *found->second.content;
  }

  Blob put(const std::string& name, ByteView content) override {
    const auto bytes = std::make_shared<const Bytes>(content.begin(), content.end());
    if (folder_.copies_[copy_].deleted.contains(name)) return {name, content.size()};
    if (folder_.files(copy_).contains(name)) {
      folder_.write_over(copy_, name, bytes);
    } else {
      folder_.intended_[name] = {bytes};
      folder_.send(copy_, name, bytes);
    }
    return describe(name);
  }

  void remove(const Blob& blob) override {
    if (!folder_.files(copy_).contains(blob.name)) return;
    folder_.intended_.erase(blob.name);
    folder_.send(copy_, blob.name, nullptr);
  }

 private:
  [[nodiscard]] Blob describe(const std::string& name) const {
    const File& file = folder_.files(copy_).at(name);
    return {name, file.content->size(), std::to_string(file.stamp)};
  }

  SyncedFolder& folder_;
  std::size_t copy_;
};

std::unique_ptr<Mailbox> SyncedFolder::open(std::size_t copy) { return std::make_unique<Access>(*this, copy); }

void SyncedFolder::send(std::size_t from, const std::string& name, const std::shared_ptr<const Bytes>& content) {
  arrive({from, name, content});
  for (std::size_t to = 0; to < copies_.size(); ++to) {
    if (to != from) transfers_.push_back({to, name, content, now_});
  }
}

/// The last write wins, unless the file has been deleted anywhere.
void SyncedFolder::write_over(std::size_t from, const std::string& name, const std::shared_ptr<const Bytes>& content) {
  if (const auto file = intended_.find(name); file != intended_.end()) file->second = {content};
  for (Transfer& transfer : transfers_) {
    if (transfer.name == name && transfer.content) transfer.content = content;
  }
  written_over_.insert(name);
  send(from, name, content);
}

void SyncedFolder::arrive(const Transfer& transfer) {
  Copy& copy = copies_[transfer.to];
  if (!transfer.content) {
    copy.files.erase(transfer.name);
    copy.deleted.insert(transfer.name);
  } else if (!copy.deleted.contains(transfer.name)) {
    copy.files[transfer.name] = {transfer.content, ++stamps_};
  }
}

void SyncedFolder::deliver(std::size_t choice) {
  if (transfers_.empty()) return;
  std::swap(transfers_[choice % transfers_.size()], transfers_.back());
  arrive(transfers_.back());
  transfers_.pop_back();
}

void SyncedFolder::deliver_half(std::size_t choice, bool padded) {
  if (transfers_.empty()) return;
  Transfer half = transfers_[choice % transfers_.size()];
  if (!half.content || written_over_.contains(half.name)) return;
  Bytes start = *half.content;
  start.resize(start.size() / 2);
  if (padded) start.resize(half.content->size());
  half.content = std::make_shared<const Bytes>(std::move(start));
  arrive(half);
}

void SyncedFolder::advance(std::chrono::seconds time, std::chrono::seconds longest_delay) {
  now_ += time;
  for (std::size_t i = transfers_.size(); i-- > 0;) {
    if (now_ - transfers_[i].sent >= longest_delay) deliver(i);
  }
}

std::string SyncedFolder::duplicate(std::size_t copy, std::size_t choice) {
  const Files& own = files(copy);
  if (own.empty()) return "";
  const auto& [name, file] = *std::next(own.begin(), static_cast<std::ptrdiff_t>(choice % own.size()));
  std::string copy_name = name + " (conflicted copy " + std::to_string(++stamps_) + ")";
  send(copy, copy_name, file.content);
  return copy_name;
}

void SyncedFolder::damage(std::size_t choice, bool silently) {
  if (intended_.empty()) return;
  const auto& [name, original] = *std::next(intended_.begin(), static_cast<std::ptrdiff_t>(choice % intended_.size()));
  Bytes flipped = *original.content;
  flipped[choice % flipped.size()] ^= std::byte{1};
  const auto content = std::make_shared<const Bytes>(std::move(flipped));
  for (Transfer& transfer : transfers_) {
    if (transfer.name == name && transfer.content) transfer.content = content;
  }
  for (Copy& copy : copies_) {
    const auto file = copy.files.find(name);
    if (file != copy.files.end()) file->second = {content, silently ? file->second.stamp : ++stamps_};
  }
}

void SyncedFolder::reset_to(const Files& files) {
  Files restored = files;
  for (auto& [name, file] : restored) file.stamp = ++stamps_;
  transfers_.clear();
  std::ranges::fill(copies_, Copy{restored});
}

}  // namespace aunar::sim::detail
