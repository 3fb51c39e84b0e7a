#pragma once

#include <aunar/document/delta.hpp>
#include <aunar/error.hpp>
#include <aunar/sync/mailbox.hpp>

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace aunar::detail {

/// The wall clock, since a grace wait outlasts a process.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// What a blob holds of one document: the changes that take a replica which covers `base` to cover `version`.
struct Coverage {
  Version base;
  Version version;
};

/// What a replica found when it read or wrote a blob.
struct KnownBlob {
  Blob blob;
  /// By document. A blob with a fault has none.
  std::map<std::string, Coverage, std::less<>> coverages;
  std::optional<Error> fault;
  /// When this replica first had it whole. Its writer's clock is never trusted.
  WallTime seen_at;
  /// When it was last read or written. This is not remembered between runs.
  std::optional<WallTime> read_at;
};

/// A blob that can go, as long as these others stay.
struct Replaced {
  const KnownBlob* known = nullptr;
  std::set<const KnownBlob*> by;
};

/// What a mailbox holds, as far as one replica has read it, and which of its blobs are no longer needed.
///
/// A coverage **replaces** another of its document if it needs no more and gives no less. Of two equal coverages, the
/// one in the blob with the greater name replaces the other. That is a strict order which every replica agrees on, so
/// however many delete replaced blobs at once, and however stale their listings, the greatest coverages stay.
///
/// A renamed copy of a blob is known but counts for nothing, because its owner may delete it at any time.
class MailboxLedger {
 public:
  using Blobs = std::map<std::string, KnownBlob, std::less<>>;

  MailboxLedger() = default;
  MailboxLedger(const MailboxLedger&) = delete;
  MailboxLedger& operator=(const MailboxLedger&) = delete;

  /// By name, which is roughly by age.
  [[nodiscard]] const Blobs& blobs() const noexcept { return blobs_; }
  /// Adds a blob, or takes the place of the one with its name.
  void record(KnownBlob known);
  void forget(const std::string& name);

  /// The version of a document that an empty replica would reach from the mailbox.
  [[nodiscard]] const Version& held(std::string_view document);
  /// Whether some coverage of it is replaced by no other.
  [[nodiscard]] bool needed(const KnownBlob& known);
  /// The blobs whose every coverage is replaced by one that was seen no later than `ripe`.
  [[nodiscard]] std::vector<Replaced> replaced(WallTime ripe);

  /// Faults other than damage are left out, since they may not hold next time.
  void write(ByteWriter& out) const;
  /// Adds what `write` wrote. Throws `Error` (damaged).
  void read(ByteReader& in);

 private:
  struct Placed {
    const KnownBlob* known;
    const Coverage* coverage;

    [[nodiscard]] bool replaces(const Placed& other) const noexcept;
  };
  struct DocumentSpans {
    /// By blob's name.
    std::map<std::string_view, Placed> all;
    /// These two follow from `all`, and are worked out when they are next asked for.
    std::vector<Placed> greatest;
    Version held;
    bool stale = true;
  };

  [[nodiscard]] static std::vector<Placed> greatest(const DocumentSpans& coverages, WallTime ripe);
  [[nodiscard]] const DocumentSpans& spans_of(std::string_view document);

  Blobs blobs_;
  std::map<std::string, DocumentSpans, std::less<>> documents_;
};

}  // namespace aunar::detail
