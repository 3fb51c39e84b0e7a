#include <aunar/sync/deferred_chores.hpp>

#include "sync/peer/chore.hpp"

#include <map>

namespace aunar::detail {

class DeferredChores::Queue final : public Sideline {
 public:
  Queue(Storage& source, std::function<bool(std::string_view)> absent)
      : storage(source), is_absent(std::move(absent)) {}

  bool takes(Chore::Kind /*kind*/, std::string_view document, std::uint64_t /*bytes*/) override {
    return is_absent(document);
  }

  void start(std::shared_ptr<Chore> chore) override {
    if (!is_absent(chore->document)) return chore->run(storage);
    auto& chores = waiting[chore->document];
    chores.push_back(std::move(chore));
  }

  Storage& storage;
  std::function<bool(std::string_view)> is_absent;
  std::map<std::string, std::vector<std::shared_ptr<Chore>>> waiting;
};

DeferredChores::DeferredChores(Storage& storage, std::function<bool(std::string_view)> is_absent)
    : queue_(std::make_unique<Queue>(storage, std::move(is_absent))) {}

DeferredChores::~DeferredChores() = default;

Sideline* DeferredChores::sideline() noexcept { return queue_.get(); }

std::vector<std::string> DeferredChores::wanted() const {
  std::vector<std::string> names;
  names.reserve(queue_->waiting.size());
  for (const auto& [name, chores] : queue_->waiting) names.push_back(name);
  return names;
}

void DeferredChores::resume(const std::string& document) {
  const auto node = queue_->waiting.extract(document);
  if (!node) return;
  for (const auto& chore : node.mapped()) chore->run(queue_->storage);
}

}  // namespace aunar::detail
