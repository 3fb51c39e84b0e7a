#include "sync/mailbox/replica.hpp"

#include <algorithm>
#include <limits>

namespace aunar::detail {
namespace {

constexpr Limits own_data{.max_input_bytes = std::numeric_limits<std::size_t>::max()};

}  // namespace

Coverage span_of(const Bundle::Part& part, const Limits& limits) {
  Coverage coverage{.version = Delta::decode(part.state, limits).version()};
  if (!part.base.empty()) coverage.base = Version::decode(part.base, limits);
  coverage.version.join(coverage.base);
  return coverage;
}

void MailboxReplica::refresh() {
  Summary summary;
  storage_.read([&] { summary = storage_.summary(selection_); });
  std::erase_if(versions_, [&](const auto& entry) { return !summary.versions.contains(entry.first); });
  for (const auto& [document, encoded] : summary.versions) {
    const auto before = summary_.versions.find(document);
    if (before != summary_.versions.end() && before->second == encoded) continue;
    versions_[document] = Version::decode(encoded, own_data);
  }
  summary_ = std::move(summary);
}

bool MailboxReplica::has_merged(const KnownBlob& known) const {
  return std::ranges::all_of(known.coverages,
                             [&](const auto& entry) { return version(entry.first).covers(entry.second.version); });
}

WritePlan MailboxReplica::unpublished(MailboxLedger& ledger) const {
  WritePlan plan;
  for (const auto& [document, own] : versions_) {
    const Version& held = ledger.held(document);
    if (!held.covers(own)) plan.emplace(document, held);
  }
  return plan;
}

void MailboxReplica::merge(std::vector<Incoming>& blobs) {
  const auto concerns_us = [&](const Incoming& blob) {
    return std::ranges::any_of(blob.bundle.parts, [&](const auto& part) { return follows(part.first); });
  };
  if (std::ranges::none_of(blobs, concerns_us)) return;
  // `versions_` runs ahead of the storage from here on, so it must be read afresh even if the write fails.
  for (const Incoming& blob : blobs) {
    for (const auto& [document, part] : blob.bundle.parts) summary_.versions.erase(document);
  }
  storage_.write([&] {
    for (bool progress = true; progress;) {
      progress = false;
      for (Incoming& blob : blobs) progress = merge_ready_parts(blob) || progress;
    }
  });
  refresh();
}

// A part that the version already covers is merged too: only that finds two histories with the same dots.
bool MailboxReplica::merge_ready_parts(Incoming& blob) {
  const std::size_t merged = std::erase_if(blob.bundle.parts, [&](const auto& entry) {
    const auto& [document, part] = entry;
    const Coverage& coverage = blob.known.coverages.at(document);
    if (!follows(document) || !version(document).covers(coverage.base)) return false;
    try {
      storage_.merge(document, part.state, 0, limits_);
      versions_[document].join(coverage.version);
    } catch (const Error& error) {
      // The part is known to be sound, so damage is the replica's own.
      if (error.code() == ErrorCode::io || error.code() == ErrorCode::damaged) throw;
      blob.known.fault = error;
    }
    return true;
  });
  return merged > 0;
}

MailboxReplica::Incoming MailboxReplica::take_bundle(WritePlan& plan) {
  Incoming blob;
  storage_.read([&] {
    for (std::size_t size = 0; !plan.empty() && size < full_blob_bytes; plan.erase(plan.begin())) {
      auto& [document, base] = *plan.begin();
      Bundle::Part part{.base = base.empty() ? Bytes() : base.encode()};
      std::optional<Bytes> changes = storage_.difference(document, part.base);
      if (!changes) continue;
      part.state = std::move(*changes);
      Coverage coverage{std::move(base), Delta::decode(part.state, own_data).version()};
      if (coverage.version.covers(coverage.base)) {
        // The storage found the whole state cheaper, so it needs no base.
        coverage.base = {};
        part.base.clear();
      }
      coverage.version.join(coverage.base);
      size += document.size() + part.base.size() + part.state.size();
      blob.known.coverages.emplace(document, std::move(coverage));
      blob.bundle.parts.emplace(document, std::move(part));
    }
  });
  return blob;
}

std::uint64_t MailboxReplica::measure(const std::string& document) {
  std::uint64_t size = 0;
  storage_.read([&] { size = storage_.difference(document, {}).value_or(Bytes()).size(); });
  return size;
}

bool MailboxReplica::follows(std::string_view document) const {
  return versions_.contains(document) || (selection_.contains(document) && (!wanted_ || wanted_(document)));
}

const Version& MailboxReplica::version(std::string_view document) const {
  static const Version none;
  const auto found = versions_.find(document);
  return found == versions_.end() ? none : found->second;
}

bool MailboxReplica::lacks(const KnownBlob& known, bool base_covered) const {
  return std::ranges::any_of(known.coverages, [&](const auto& entry) {
    const auto& [document, coverage] = entry;
    const Version& own = version(document);
    return !own.covers(coverage.version) && own.covers(coverage.base) == base_covered && follows(document);
  });
}

}  // namespace aunar::detail
