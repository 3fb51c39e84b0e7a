#pragma once

#include <aunar/document/delta.hpp>
#include <aunar/error.hpp>
#include <aunar/sync/mailbox.hpp>
#include <aunar/sync/storage.hpp>

#include "document/deletion.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <string>

namespace aunar::detail {

/// The wall clock, since a grace wait outlasts a process.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// What a blob holds of one document: the changes that take a replica which covers `base` to cover `version`.
struct Coverage {
  Version base;
  Version version;

  /// Whether it is all of a deleted document, and sure to have no content.
  [[nodiscard]] bool is_bare_deletion() const { return base.empty() && has_settled_deletion(version); }
};

/// Why a replica cannot take one part of a sound blob.
struct RefusedPart {
  Error why;
  /// If the part decodes, and only merging it failed: the replica's version of the document at the time.
  std::optional<Version> own;
};

/// How many of a blob's coverages stand each way. The ledger counts them, so that no pass need go through them.
struct CoverageCounts {
  /// No other replaces these.
  std::size_t greatest = 0;
  /// The replica lacks these. It wants some of them, and is ready for those or waits for their base.
  std::size_t lacked = 0;
  std::size_t ready = 0;
  std::size_t waiting = 0;
  /// These may have content of documents that the replica knows to be deleted.
  std::size_t deleted = 0;
};

/// What a replica found when it read or wrote a blob.
struct KnownBlob {
  Blob blob;
  /// By document. A blob with a fault has none.
  std::map<std::string, Coverage, std::less<>> coverages;
  /// Why none of it can be read.
  std::optional<Error> fault;
  /// Whether it has parts that the replica cannot take. They have no coverage, so the mailbox holds nothing by them.
  bool partial = false;
  /// Those of them that are selected, by document, and the incarnation of the replica that refused them.
  std::map<std::string, RefusedPart, std::less<>> refused;
  Incarnation refused_by = 0;
  /// When this replica first had it whole. Its writer's clock is never trusted.
  WallTime seen_at;
  /// When it was last read or written. This is not remembered between runs.
  std::optional<WallTime> read_at;
  CoverageCounts counts;
  /// The document that last kept it from being deleted, and so the first to look at next time.
  std::string kept_for;

  /// Whether the replica has all that the blob holds.
  [[nodiscard]] bool merged() const noexcept { return !fault && !partial && counts.lacked == 0; }
};

}  // namespace aunar::detail
