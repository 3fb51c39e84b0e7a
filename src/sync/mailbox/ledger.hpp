#pragma once

#include <aunar/function_ref.hpp>

#include "sync/mailbox/known_blob.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace aunar::detail {

/// What to write: for each document, the changes since a version, which is empty for the whole state.
using WritePlan = std::map<std::string, Version, std::less<>>;

/// What a replica has of one document.
struct OwnDocument {
  const Version* version = nullptr;
  /// Whether it would take more of it.
  bool wanted = false;
  /// If not, it has merged nothing for sure, whatever its version.
  bool readable = true;
  bool deleted = false;
};

/// A blob that can go, as long as these others stay.
struct Replaced {
  const KnownBlob* known = nullptr;
  std::set<const KnownBlob*> by;
};

/// What a mailbox holds, as far as one replica has read it, how that differs from what the replica has, and which of
/// its blobs are no longer needed. It is worked out a document at a time, and only for those that have changed.
///
/// A coverage **replaces** another of its document if it needs no more and gives no less. Of two equal coverages, the
/// one in the blob with the greater name replaces the other. That is a strict order which every replica agrees on, so
/// however many delete replaced blobs at once, and however stale their listings, the greatest coverages stay.
///
/// A renamed copy of a blob is merged but counts for nothing, because its owner may delete it at any time.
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
  /// Says that what the replica has of some documents, or whether it wants them, has changed.
  void touch(const std::string& document) { stale_.insert(document); }
  void touch(const Selection& selection);

  /// Brings each blob's `counts`, and the two calls below, up to date with the calls above.
  void review(FunctionRef<OwnDocument(std::string_view)> own);
  /// The documents of which the replica has more than the mailbox, with the version that an empty replica would reach.
  [[nodiscard]] const WritePlan& unpublished() const noexcept { return unpublished_; }
  /// The merged blobs whose every coverage is replaced by one that was seen no later than `ripe`.
  [[nodiscard]] std::vector<Replaced> replaced(WallTime ripe);

  /// It leaves out partial blobs, and faults other than damage, since another release or limit may read them.
  void write(ByteWriter& out) const;
  /// Adds what `write` wrote. Throws `Error` (damaged).
  void read(ByteReader& in);

 private:
  enum class Standing : std::uint8_t { merged, unwanted, ready, waiting };

  struct Placed {
    KnownBlob* known;
    const Coverage* coverage;
    bool in_copy = false;
    /// As of the last review. `known->counts` includes them.
    bool greatest = false;
    bool deleted = false;
    Standing standing = Standing::merged;

    [[nodiscard]] bool replaces(const Placed& other) const noexcept;
    void set_greatest(bool now);
    void compare_with(const OwnDocument& own);
  };
  /// One document's coverages, by blob's name.
  using Spans = std::map<std::string_view, Placed>;

  [[nodiscard]] static std::vector<Placed*> greatest(Spans& spans, WallTime ripe);
  /// The version that an empty replica would reach from these.
  [[nodiscard]] static Version reach(std::vector<Placed*> waiting);

  Blobs blobs_;
  std::map<std::string, Spans, std::less<>> documents_;
  std::set<std::string> stale_;
  WritePlan unpublished_;
};

}  // namespace aunar::detail
