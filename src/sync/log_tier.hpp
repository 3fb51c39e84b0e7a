#pragma once

#include <aunar/document/query.hpp>
#include <aunar/function_ref.hpp>

#include <optional>

namespace aunar::detail {

/// The join of the log entries that take a replica from version `known` to `current`, or nothing if the log no longer
/// reaches back that far. `older` gives one document's entries, newest first, and then nothing.
[[nodiscard]] inline std::optional<Delta> lacking_from_log(const Version& known, const Version& current,
                                                           FunctionRef<std::optional<Delta>()> older) {
  // A removal takes a dot of its own, so whoever has all of a delta's dots has all of its effects.
  const Version wanted = current.difference(known);
  Version found;
  Delta group;
  while (!found.covers(wanted)) {
    const std::optional<Delta> delta = older();
    if (!delta) return std::nullopt;
    if (const Version dots = delta->version(); !known.covers(dots)) {
      found.join(dots);
      group.join(*delta);
    }
  }
  return group;
}

/// Whether a merge of `given`, which has left a document at `current`, must be logged with no origin. A deleted
/// document is logged whole, and adds dots of its own for what it drops, so the sender may lack some of that.
[[nodiscard]] inline bool goes_back_to_sender(const Version& current, const Delta& given) {
  return is_deleted(current) && !given.version().covers(current);
}

}  // namespace aunar::detail
