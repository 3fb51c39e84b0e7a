#include <aunar/sync/change_cursor.hpp>

namespace aunar::detail {
namespace {

// Entries come with their deltas, so this bounds the memory of a long way.
constexpr std::size_t log_bytes_at_once = std::size_t{1} << 20;

std::optional<NameSet> changed_between(Storage& storage, std::uint64_t position, std::uint64_t end,
                                       const NameSet& selected) {
  NameSet changed;
  try {
    while (position < end) {
      std::optional<std::vector<LogEntry>> entries = storage.changes(position, log_bytes_at_once);
      if (!entries || entries->empty()) return std::nullopt;
      position = entries->back().position;
      for (const LogEntry& entry : *entries) {
        if (selected.contains(entry.document)) changed.insert(entry.document);
      }
    }
  } catch (const StorageDamage&) {
    return std::nullopt;  // A damaged entry is one document's, and the others can still be read.
  }
  return changed;
}

}  // namespace

std::optional<NameSet> ChangeCursor::advance(Storage& storage, const NameSet& selected) {
  const LogExtent extent = storage.extent();
  const bool continues = extent.incarnation == incarnation_ && extent.end >= position_;
  std::optional<NameSet> changed = continues ? changed_between(storage, position_, extent.end, selected) : std::nullopt;
  incarnation_ = extent.incarnation;
  position_ = extent.end;
  return changed;
}

}  // namespace aunar::detail
