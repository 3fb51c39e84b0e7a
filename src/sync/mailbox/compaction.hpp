#pragma once

#include "sync/mailbox/ledger.hpp"

#include <map>
#include <span>
#include <string>

namespace aunar::detail {

/// A blob is closed at the first document that takes it past this, so that none needs much memory.
inline constexpr std::size_t full_blob_bytes = std::size_t{16} << 20;

/// What to write: for each document, the changes since a version, which is empty for the whole state.
using WritePlan = std::map<std::string, Version, std::less<>>;

/// For each document, about how many bytes its whole state takes.
using StateSizes = std::map<std::string, std::uint64_t, std::less<>>;

/// A blob to write in place of some of `blobs`, or an empty plan if they are few and small enough.
/// They are those that the mailbox needs and the replica has merged, oldest first.
///
/// If they weigh much more than the states, the plan is the whole states. If they are only many, it joins the newest,
/// and leaves each one that outweighs all after it. So a large document is not uploaded again for a few small edits.
[[nodiscard]] WritePlan plan_compaction(std::span<const KnownBlob* const> blobs, const StateSizes& sizes);

}  // namespace aunar::detail
