#include <aunar/sync/storage_comparison.hpp>

namespace aunar::detail {

void StorageComparison::select(NameSet selected) {
  std::erase_if(in_doubt_.names, [&](const std::string& document) { return !selected.contains(document); });
  unread_ = unread_ == NameSet() ? selected.beyond(selected_) : selected;
  selected_ = std::move(selected);
}

void StorageComparison::compare(const Selection& selection, NameSet& differing) {
  const auto versions_of = [&](Storage& storage) {
    Summary summary;
    storage.read([&] { summary = storage.summary(selection); });
    return std::move(summary.versions);
  };
  const auto ours = versions_of(*sides_[0].storage);
  auto theirs = versions_of(*sides_[1].storage);
  for (const auto& [document, version] : ours) {
    const auto same_name = theirs.extract(document);
    if (version.empty() || !same_name || same_name.mapped() != version) differing.insert(document);
  }
  for (const auto& [document, version] : theirs) differing.insert(document);
}

bool StorageComparison::differ() {
  for (Side& side : sides_) {
    side.storage->read([&] {
      std::optional<NameSet> changed = side.cursor.advance(*side.storage, selected_);
      changed ? in_doubt_.names.merge(changed->names) : void(unread_ = selected_);
    });
  }
  NameSet differing;
  Storage& own = *sides_[0].storage;
  for (const Selection& part : unread_.selections()) {
    compare(part, differing);
    // Only a sync shows that the other side has these.
    own.read([&] {
      for (const std::string& document : own.unsent(part)) differing.insert(document);
    });
  }
  for (const Selection& part : in_doubt_.beyond(unread_).selections()) compare(part, differing);
  unread_ = {};
  in_doubt_ = std::move(differing);
  return !in_doubt_.names.empty();
}

}  // namespace aunar::detail
