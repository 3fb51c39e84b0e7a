#include "sync/mailbox/ledger.hpp"

#include "sync/mailbox/blob_name.hpp"

#include <algorithm>
#include <ranges>

namespace aunar::detail {

bool MailboxLedger::Placed::replaces(const Placed& other) const noexcept {
  if (!coverage->version.covers(other.coverage->version) || !other.coverage->base.covers(coverage->base)) return false;
  return known->blob.name > other.known->blob.name || coverage->version != other.coverage->version ||
         coverage->base != other.coverage->base;
}

void MailboxLedger::record(KnownBlob known) {
  const std::string name = known.blob.name;
  // A sync tool that touches a file's times must not start its grace wait again.
  if (const auto earlier = blobs_.find(name); earlier != blobs_.end() && !earlier->second.fault) {
    known.seen_at = earlier->second.seen_at;
  }
  forget(name);
  const KnownBlob& kept = blobs_.emplace(name, std::move(known)).first->second;
  if (!is_blob_name(name)) return;
  for (const auto& [document, coverage] : kept.coverages) {
    DocumentSpans& coverages = documents_[document];
    coverages.all.emplace(kept.blob.name, Placed{&kept, &coverage});
    coverages.stale = true;
  }
}

void MailboxLedger::forget(const std::string& name) {
  const auto found = blobs_.find(name);
  if (found == blobs_.end()) return;
  for (const auto& [document, coverage] : found->second.coverages) {
    const auto place = documents_.find(document);
    if (place == documents_.end()) continue;
    DocumentSpans& coverages = place->second;
    coverages.all.erase(name);
    coverages.stale = coverages.stale || std::ranges::count(coverages.greatest, &found->second, &Placed::known) > 0;
    if (coverages.all.empty()) documents_.erase(place);
  }
  blobs_.erase(found);
}

const Version& MailboxLedger::held(std::string_view document) { return spans_of(document).held; }

bool MailboxLedger::needed(const KnownBlob& known) {
  return std::ranges::any_of(known.coverages, [&](const auto& entry) {
    return std::ranges::count(spans_of(entry.first).greatest, &known, &Placed::known) > 0;
  });
}

std::vector<Replaced> MailboxLedger::replaced(WallTime ripe) {
  std::map<std::string_view, std::vector<Placed>> ripe_spans;
  const auto replacement = [&](const std::string& document, const Placed& old) -> const KnownBlob* {
    const auto [place, added] = ripe_spans.try_emplace(document);
    if (added) place->second = greatest(spans_of(document), ripe);
    const auto found =
        std::ranges::find_if(place->second, [&](const Placed& coverage) { return coverage.replaces(old); });
    return found == place->second.end() ? nullptr : found->known;
  };
  std::vector<Replaced> all;
  for (const auto& [name, known] : blobs_) {
    if (known.fault || !is_blob_name(name) || needed(known)) continue;
    Replaced one{&known};
    for (const auto& [document, coverage] : known.coverages) one.by.insert(replacement(document, {&known, &coverage}));
    if (!one.by.contains(nullptr)) all.push_back(std::move(one));
  }
  return all;
}

std::vector<MailboxLedger::Placed> MailboxLedger::greatest(const DocumentSpans& coverages, WallTime ripe) {
  std::vector<Placed> kept;
  // From the newest, so that `kept` stays short however many replaced blobs are waiting out their grace.
  for (const auto& entry : std::views::reverse(coverages.all)) {
    const Placed& coverage = entry.second;
    if (coverage.known->seen_at > ripe) continue;
    if (std::any_of(kept.rbegin(), kept.rend(), [&](const Placed& other) { return other.replaces(coverage); }))
      continue;
    std::erase_if(kept, [&](const Placed& other) { return coverage.replaces(other); });
    kept.push_back(coverage);
  }
  std::ranges::reverse(kept);
  return kept;
}

const MailboxLedger::DocumentSpans& MailboxLedger::spans_of(std::string_view document) {
  static const DocumentSpans none;
  const auto found = documents_.find(document);
  if (found == documents_.end()) return none;
  DocumentSpans& coverages = found->second;
  if (!coverages.stale) return coverages;
  coverages.greatest = greatest(coverages, WallTime::max());
  coverages.held = {};
  for (std::vector<Placed> waiting = coverages.greatest; !waiting.empty();) {
    std::vector<Placed> still_waiting;
    for (const Placed& placed : waiting) {
      if (coverages.held.covers(placed.coverage->base)) {
        coverages.held.join(placed.coverage->version);
      } else {
        still_waiting.push_back(placed);
      }
    }
    if (still_waiting.size() == waiting.size()) break;
    waiting = std::move(still_waiting);
  }
  coverages.stale = false;
  return coverages;
}

void MailboxLedger::write(ByteWriter& out) const {
  const auto lasting = [](const Blobs::value_type& entry) {
    return !entry.second.fault || entry.second.fault->code() == ErrorCode::damaged;
  };
  out.varint(static_cast<std::uint64_t>(std::ranges::count_if(blobs_, lasting)));
  for (const auto& entry : blobs_) {
    if (!lasting(entry)) continue;
    const KnownBlob& known = entry.second;
    out.string(known.blob.name);
    out.varint(known.blob.size);
    out.string(known.blob.stamp);
    out.signed_varint(known.seen_at.time_since_epoch().count());
    out.string(known.fault ? known.fault->what() : "");
    out.varint(known.coverages.size());
    for (const auto& [document, coverage] : known.coverages) {
      out.string(document);
      coverage.base.write(out);
      coverage.version.difference(coverage.base).write(out);
    }
  }
}

void MailboxLedger::read(ByteReader& in) {
  for (std::size_t blobs = in.count(); blobs > 0; --blobs) {
    KnownBlob known{{std::string(in.string()), in.varint(), std::string(in.string())}};
    known.seen_at = WallTime(std::chrono::milliseconds(in.signed_varint()));
    if (const std::string damage(in.string()); !damage.empty()) known.fault.emplace(ErrorCode::damaged, damage);
    for (std::size_t coverages = in.count(); coverages > 0; --coverages) {
      Coverage& coverage = known.coverages[std::string(in.string())];
      coverage.base = Version::read(in);
      coverage.version = Version::read(in);
      coverage.version.join(coverage.base);
    }
    record(std::move(known));
  }
}

}  // namespace aunar::detail
