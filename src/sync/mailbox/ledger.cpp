#include "sync/mailbox/ledger.hpp"

#include "sync/mailbox/blob_name.hpp"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace aunar::detail {

bool MailboxLedger::Placed::replaces(const Placed& other) const noexcept {
  if (!coverage->version.covers(other.coverage->version) || !other.coverage->base.covers(coverage->base)) return false;
  return known->blob.name > other.known->blob.name || coverage->version != other.coverage->version ||
         coverage->base != other.coverage->base;
}

void MailboxLedger::Placed::set_greatest(bool now) {
  if (greatest) --known->counts.greatest;
  greatest = now;
  if (greatest) ++known->counts.greatest;
}

void MailboxLedger::Placed::compare_with(const OwnDocument& own) {
  CoverageCounts& counts = known->counts;
  if (deleted) --counts.deleted;
  deleted = own.deleted && !coverage->is_bare_deletion();
  if (deleted) ++counts.deleted;
  if (standing != Standing::merged) --counts.lacked;
  if (standing == Standing::ready) --counts.ready;
  if (standing == Standing::waiting) --counts.waiting;
  if (own.readable && own.version->covers(coverage->version)) {
    standing = Standing::merged;
    return;
  }
  ++counts.lacked;
  if (!own.wanted) {
    standing = Standing::unwanted;
  } else if (own.version->covers(coverage->base)) {
    standing = Standing::ready;
    ++counts.ready;
  } else {
    standing = Standing::waiting;
    ++counts.waiting;
  }
}

void MailboxLedger::record(KnownBlob known) {
  const std::string name = known.blob.name;
  // A sync tool that touches a file's times must not start its grace wait again.
  if (const auto earlier = blobs_.find(name); earlier != blobs_.end() && !earlier->second.fault) {
    known.seen_at = earlier->second.seen_at;
  }
  forget(name);
  KnownBlob& kept = blobs_.emplace(name, std::move(known)).first->second;
  const bool in_copy = !is_blob_name(name);
  for (const auto& [document, coverage] : kept.coverages) {
    documents_[document].emplace(kept.blob.name, Placed{&kept, &coverage, in_copy});
    touch(document);
  }
}

void MailboxLedger::forget(const std::string& name) {
  const auto found = blobs_.find(name);
  if (found == blobs_.end()) return;
  for (const auto& [document, coverage] : found->second.coverages) {
    const auto spans = documents_.find(document);
    spans->second.erase(name);
    if (spans->second.empty()) documents_.erase(spans);
    touch(document);
  }
  blobs_.erase(found);
}

void MailboxLedger::touch(const Selection& selection) {
  for (const std::string& document : selection.documents) touch(document);
  if (!selection.documents.empty()) return;
  for (auto next = documents_.lower_bound(selection.prefix);
       next != documents_.end() && next->first.starts_with(selection.prefix); ++next) {
    touch(next->first);
  }
}

void MailboxLedger::review(FunctionRef<OwnDocument(std::string_view)> own) {
  for (; !stale_.empty(); stale_.erase(stale_.begin())) {
    const std::string& document = *stale_.begin();
    const OwnDocument ours = own(document);
    Version held;
    if (const auto spans = documents_.find(document); spans != documents_.end()) {
      for (auto& [name, placed] : spans->second) {
        placed.set_greatest(false);
        placed.compare_with(ours);
      }
      std::vector<Placed*> kept = greatest(spans->second, WallTime::max());
      for (Placed* placed : kept) placed->set_greatest(true);
      std::erase_if(kept, [](const Placed* placed) { return placed->deleted; });  // Those are about to go.
      held = reach(std::move(kept));
    }
    if (held.covers(*ours.version)) {
      unpublished_.erase(document);
    } else {
      unpublished_[document] = std::move(held);
    }
  }
}

std::vector<Replaced> MailboxLedger::replaced(WallTime ripe) {
  assert(stale_.empty());
  std::map<std::string_view, std::vector<Placed*>> ripe_spans;
  const auto replacement = [&](const std::string& document, const Placed& old) -> const KnownBlob* {
    const auto [place, added] = ripe_spans.try_emplace(document);
    if (added) place->second = greatest(documents_.at(document), ripe);
    const auto found = std::ranges::find_if(place->second, [&](const Placed* other) { return other->replaces(old); });
    return found == place->second.end() ? nullptr : (*found)->known;
  };
  std::vector<Replaced> all;
  for (auto& [name, known] : blobs_) {
    if (!known.merged() || known.counts.greatest > 0 || !is_blob_name(name)) continue;
    Replaced one{&known};
    // From where the last search stopped, so that a large blob which waits out its grace costs one look a pass.
    auto next = known.coverages.lower_bound(known.kept_for);
    std::size_t left = known.coverages.size();
    for (; left > 0; --left, ++next) {
      if (next == known.coverages.end()) next = known.coverages.begin();
      const KnownBlob* by = replacement(next->first, {&known, &next->second});
      if (by == nullptr) break;
      one.by.insert(by);
    }
    if (left == 0) {
      all.push_back(std::move(one));
    } else {
      known.kept_for = next->first;
    }
  }
  return all;
}

std::vector<MailboxLedger::Placed*> MailboxLedger::greatest(Spans& spans, WallTime ripe) {
  std::vector<Placed*> kept;
  // From the newest, so that `kept` stays short however many replaced blobs are waiting out their grace.
  for (auto& entry : std::views::reverse(spans)) {
    Placed& placed = entry.second;
    if (placed.in_copy || placed.known->seen_at > ripe) continue;
    if (std::any_of(kept.rbegin(), kept.rend(), [&](const Placed* other) { return other->replaces(placed); })) continue;
    std::erase_if(kept, [&](const Placed* other) { return placed.replaces(*other); });
    kept.push_back(&placed);
  }
  std::ranges::reverse(kept);
  return kept;
}

Version MailboxLedger::reach(std::vector<Placed*> waiting) {
  Version held;
  while (!waiting.empty()) {
    std::vector<Placed*> still_waiting;
    for (Placed* placed : waiting) {
      if (held.covers(placed->coverage->base)) {
        held.join(placed->coverage->version);
      } else {
        still_waiting.push_back(placed);
      }
    }
    if (still_waiting.size() == waiting.size()) break;
    waiting = std::move(still_waiting);
  }
  return held;
}

void MailboxLedger::write(ByteWriter& out) const {
  const auto lasting = [](const Blobs::value_type& entry) {
    return entry.second.fault ? entry.second.fault->code() == ErrorCode::damaged : !entry.second.partial;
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
