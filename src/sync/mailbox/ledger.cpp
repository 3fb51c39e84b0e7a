#include "sync/mailbox/ledger.hpp"

#include "sync/mailbox/blob_name.hpp"

#include <algorithm>
#include <ranges>

namespace aunar::detail {

bool MailboxLedger::Placed::replaces(const Placed& other) const noexcept {
  if (!span->version.covers(other.span->version) || !other.span->base.covers(span->base)) return false;
  return known->blob.name > other.known->blob.name || span->version != other.span->version ||
         span->base != other.span->base;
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
  for (const auto& [document, span] : kept.spans) {
    DocumentSpans& spans = documents_[document];
    spans.all.emplace(kept.blob.name, Placed{&kept, &span});
    spans.stale = true;
  }
}

void MailboxLedger::forget(const std::string& name) {
  const auto found = blobs_.find(name);
  if (found == blobs_.end()) return;
  for (const auto& [document, span] : found->second.spans) {
    const auto place = documents_.find(document);
    if (place == documents_.end()) continue;
    DocumentSpans& spans = place->second;
    spans.all.erase(name);
    spans.stale = spans.stale || std::ranges::count(spans.greatest, &found->second, &Placed::known) > 0;
    if (spans.all.empty()) documents_.erase(place);
  }
  blobs_.erase(found);
}

const Version& MailboxLedger::held(std::string_view document) { return spans_of(document).held; }

bool MailboxLedger::needed(const KnownBlob& known) {
  return std::ranges::any_of(known.spans, [&](const auto& entry) {
    return std::ranges::count(spans_of(entry.first).greatest, &known, &Placed::known) > 0;
  });
}

std::vector<Replaced> MailboxLedger::replaced(WallTime ripe) {
  std::map<std::string_view, std::vector<Placed>> ripe_spans;
  const auto replacement = [&](const std::string& document, const Placed& old) -> const KnownBlob* {
    const auto [place, added] = ripe_spans.try_emplace(document);
    if (added) place->second = greatest(spans_of(document), ripe);
    const auto found = std::ranges::find_if(place->second, [&](const Placed& span) { return span.replaces(old); });
    return found == place->second.end() ? nullptr : found->known;
  };
  std::vector<Replaced> all;
  for (const auto& [name, known] : blobs_) {
    if (known.fault || !is_blob_name(name) || needed(known)) continue;
    Replaced one{&known};
    for (const auto& [document, span] : known.spans) one.by.insert(replacement(document, {&known, &span}));
    if (!one.by.contains(nullptr)) all.push_back(std::move(one));
  }
  return all;
}

std::vector<MailboxLedger::Placed> MailboxLedger::greatest(const DocumentSpans& spans, WallTime ripe) {
  std::vector<Placed> kept;
  // From the newest, so that `kept` stays short however many replaced blobs are waiting out their grace.
  for (const auto& entry : std::views::reverse(spans.all)) {
    const Placed& span = entry.second;
    if (span.known->seen_at > ripe) continue;
    if (std::any_of(kept.rbegin(), kept.rend(), [&](const Placed& other) { return other.replaces(span); })) continue;
    std::erase_if(kept, [&](const Placed& other) { return span.replaces(other); });
    kept.push_back(span);
  }
  std::ranges::reverse(kept);
  return kept;
}

const MailboxLedger::DocumentSpans& MailboxLedger::spans_of(std::string_view document) {
  static const DocumentSpans none;
  const auto found = documents_.find(document);
  if (found == documents_.end()) return none;
  DocumentSpans& spans = found->second;
  if (!spans.stale) return spans;
  spans.greatest = greatest(spans, WallTime::max());
  spans.held = {};
  for (std::vector<Placed> waiting = spans.greatest; !waiting.empty();) {
    std::vector<Placed> still_waiting;
    for (const Placed& placed : waiting) {
      if (spans.held.covers(placed.span->base)) {
        spans.held.join(placed.span->version);
      } else {
        still_waiting.push_back(placed);
      }
    }
    if (still_waiting.size() == waiting.size()) break;
    waiting = std::move(still_waiting);
  }
  spans.stale = false;
  return spans;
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
    out.varint(known.spans.size());
    for (const auto& [document, span] : known.spans) {
      out.string(document);
      span.base.write(out);
      span.version.difference(span.base).write(out);
    }
  }
}

void MailboxLedger::read(ByteReader& in) {
  for (std::size_t blobs = in.count(); blobs > 0; --blobs) {
    KnownBlob known{{std::string(in.string()), in.varint(), std::string(in.string())}};
    known.seen_at = WallTime(std::chrono::milliseconds(in.signed_varint()));
    if (const std::string damage(in.string()); !damage.empty()) known.fault.emplace(ErrorCode::damaged, damage);
    for (std::size_t spans = in.count(); spans > 0; --spans) {
      Span& span = known.spans[std::string(in.string())];
      span.base = Version::read(in);
      span.version = Version::read(in);
      span.version.join(span.base);
    }
    record(std::move(known));
  }
}

}  // namespace aunar::detail
