#include "sync/mailbox/compaction.hpp"

#include <algorithm>

namespace aunar::detail {
namespace {

// With the blobs that others are writing meanwhile, these keep a mailbox within 64 blobs and 4 times its states.
constexpr std::size_t most_blobs = 32;
constexpr std::uint64_t most_bytes_per_state_byte = 3;

WritePlan whole_states_if_heavy(std::span<const KnownBlob* const> blobs, const StateSizes& sizes) {
  WritePlan whole;
  std::uint64_t blob_bytes = 0;
  std::uint64_t state_bytes = 0;
  for (const KnownBlob* known : blobs) {
    blob_bytes += known->blob.size;
    for (const auto& [document, coverage] : known->coverages) {
      if (!whole.try_emplace(document).second) continue;
      state_bytes += document.size();
      if (const auto size = sizes.find(document); size != sizes.end()) state_bytes += size->second;
    }
  }
  return blob_bytes > most_bytes_per_state_byte * state_bytes ? whole : WritePlan{};
}

WritePlan newest_joined_if_many(std::span<const KnownBlob* const> blobs) {
  std::vector<const KnownBlob*> small;
  std::uint64_t bytes_after = 0;
  for (const KnownBlob* known : blobs) {
    if (known->blob.size >= full_blob_bytes / 2) continue;
    small.push_back(known);
    bytes_after += known->blob.size;
  }
  if (small.size() <= most_blobs) return {};
  auto first = small.begin();
  for (; first + 1 != small.end(); ++first) {
    bytes_after -= (*first)->blob.size;
    if ((*first)->blob.size <= bytes_after) break;
  }
  WritePlan plan;
  for (; first != small.end(); ++first) {
    for (const auto& [document, coverage] : (*first)->coverages) {
      // To replace a coverage, the new one may need only what that one needs: so, what all of them do.
      Version& base = plan.try_emplace(document, coverage.base).first->second;
      if (!coverage.base.covers(base)) base = base.difference(base.difference(coverage.base));
    }
  }
  return plan;
}

}  // namespace

WritePlan plan_compaction(std::span<const KnownBlob* const> blobs, const StateSizes& sizes) {
  if (blobs.size() < 2) return {};
  WritePlan plan = whole_states_if_heavy(blobs, sizes);
  return plan.empty() ? newest_joined_if_many(blobs) : plan;
}

}  // namespace aunar::detail
