// How the mailbox protocol rids a mailbox of what it holds of deleted documents.

#include "sync/mailbox/protocol.hpp"

#include "sync/mailbox/blob_name.hpp"

#include <algorithm>

namespace aunar::detail {

bool MailboxProtocol::must_go(const KnownBlob& known, const std::string& document) const {
  // What it holds of a deleted document goes only once the mailbox has the deletion in its place.
  if (!replica_.own(document).deleted || ledger_.unpublished().contains(document)) return false;
  const auto coverage = known.coverages.find(document);
  return coverage == known.coverages.end() || !coverage->second.is_bare_deletion();
}

bool MailboxProtocol::rewrites_in_place() const noexcept {
  return settings_.put_replaces && settings_.grace.count() != 0;
}

std::optional<MailboxRequest> MailboxProtocol::next_purge() {
  review();
  for (auto next = ledger_.blobs().upper_bound(pass_.purged); next != ledger_.blobs().end(); ++next) {
    const KnownBlob& known = next->second;
    if ((known.counts.deleted == 0 && known.refused.empty()) || !is_blob_name(next->first)) continue;
    const auto goes = [&](const auto& entry) { return must_go(known, entry.first); };
    if (std::ranges::none_of(known.coverages, goes) && std::ranges::none_of(known.refused, goes)) continue;
    pass_.purged = next->first;
    if (!known.partial && std::ranges::all_of(known.coverages, goes)) {
      pass_.to_remove.push_back(known.blob);
      return MailboxRequest{MailboxRequest::Kind::remove, known.blob};
    }
    // Where it has to wait out the grace, one copy of its other parts is enough.
    if (settings_.grace.count() != 0 && !rewrites_in_place() && known.counts.greatest == 0) continue;
    return MailboxRequest{MailboxRequest::Kind::get, known.blob};
  }
  return std::nullopt;
}

/// The other parts are carried over as they are, so the replica need not select them, or be able to take them.
void MailboxProtocol::rewrite(const Blob& blob, Bundle bundle) {
  const KnownBlob& old = ledger_.blobs().at(blob.name);
  std::erase_if(bundle.parts, [&](const auto& part) { return must_go(old, part.first); });
  const bool in_place = rewrites_in_place() && !bundle.parts.empty();
  if (settings_.grace.count() == 0 || bundle.parts.empty()) pass_.to_remove.push_back(blob);
  if (bundle.parts.empty()) return;
  KnownBlob known{.blob = {in_place ? blob.name : ""},
                  .coverages = old.coverages,
                  .refused = old.refused,
                  .refused_by = old.refused_by};
  const auto has_gone = [&](const auto& entry) { return !bundle.parts.contains(entry.first); };
  std::erase_if(known.coverages, has_gone);
  std::erase_if(known.refused, has_gone);
  known.partial = known.coverages.size() < bundle.parts.size();
  pass_.outgoing.push_back({std::move(known), std::move(bundle)});
}

}  // namespace aunar::detail
