#pragma once

#include <aunar/codec/digest.hpp>
#include <aunar/sync/storage.hpp>

#include "sync/mailbox/compaction.hpp"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace aunar::detail {

/// A replica's documents as the mailbox protocol sees them: versions, and bundles in and out.
class MailboxReplica {
 public:
  /// With `wanted`, a selected document that the replica does not have yet is taken only if that says so.
  MailboxReplica(Storage& storage, Selection selection, std::function<bool(std::string_view)> wanted, Limits limits)
      : storage_(storage), selection_(std::move(selection)), wanted_(std::move(wanted)), limits_(limits) {}

  /// Looks at the storage. The calls below answer as of then, with their own merges.
  void refresh();
  /// Whether it has all that the blob holds.
  [[nodiscard]] bool has_merged(const KnownBlob& known) const;
  /// Whether the blob holds changes that it wants and lacks, with a base that it does or does not cover.
  [[nodiscard]] bool can_merge(const KnownBlob& known) const { return lacks(known, true); }
  [[nodiscard]] bool waits_for_base(const KnownBlob& known) const { return lacks(known, false); }
  /// What it has and the mailbox does not.
  [[nodiscard]] WritePlan unpublished(MailboxLedger& ledger) const;
  /// Stands for the versions of all its documents.
  [[nodiscard]] Digest digest() const { return Digest::of(summary_.encode()); }

  struct Incoming {
    KnownBlob known;
    Bundle bundle;
  };
  /// Merges, in one write, each wanted part whose base is covered. A blob that is refused gets a fault.
  void merge(std::vector<Incoming>& blobs);

  /// Takes documents off `plan` until they fill a blob.
  [[nodiscard]] Incoming take_bundle(WritePlan& plan);
  /// The size of a document's whole state, which costs encoding it.
  [[nodiscard]] std::uint64_t measure(const std::string& document);

 private:
  [[nodiscard]] bool follows(std::string_view document) const;
  [[nodiscard]] const Version& version(std::string_view document) const;
  [[nodiscard]] bool lacks(const KnownBlob& known, bool base_covered) const;
  bool merge_ready_parts(Incoming& blob);

  Storage& storage_;
  Selection selection_;
  std::function<bool(std::string_view)> wanted_;
  Limits limits_;
  Summary summary_;
  std::map<std::string, Version, std::less<>> versions_;
};

/// The coverage of a bundle's part, which it checks in full. Throws as `Delta::decode` does.
[[nodiscard]] Coverage span_of(const Bundle::Part& part, const Limits& limits);

}  // namespace aunar::detail
