#pragma once

#include <aunar/sync/mailbox.hpp>
#include <aunar/sync/storage.hpp>

#include "sync/mailbox/compaction.hpp"
#include "sync/mailbox/ledger.hpp"
#include "sync/mailbox/replica.hpp"

#include <deque>
#include <functional>

namespace aunar::detail {

struct MailboxSettings {
  Selection selection;
  /// If given, a document that the replica does not have yet is taken only when this says so.
  /// When its answer changes, call `MailboxProtocol::reconsider`.
  std::function<bool(std::string_view)> wanted;
  std::chrono::seconds grace{};
  /// As in `MailboxTraits`.
  bool put_replaces = false;
  Limits limits;
  std::function<WallTime()> clock;
  std::function<std::uint64_t()> random;
  /// Turn a bundle into a blob, and back. `decrypt` throws `Error` (denied) for the wrong key, which ends the pass.
  std::function<Bytes(Bytes)> encrypt = std::identity();
  std::function<Bytes(Bytes)> decrypt = std::identity();
};

/// One call to make on the mailbox.
struct MailboxRequest {
  enum class Kind { list, get, put, remove };

  Kind kind = Kind::list;
  /// For `put`, only its name.
  Blob blob;
  Bytes content;
};

/// A blob that was not merged.
struct SkippedBlob {
  std::string name;
  Error why;

  /// Whether no replica could merge it as it is, so that the mailbox holds nothing by it.
  [[nodiscard]] bool counts_for_nothing() const noexcept {
    return why.code() == ErrorCode::damaged || why.code() == ErrorCode::missing_base;
  }
};

/// If a whole store is from a newer release, naming each document would cost every pass as much, and help nobody.
inline constexpr std::size_t most_documents_named = 100;

/// A document that does not sync, while the others do.
struct SkippedDocument {
  /// A blob with a part of it that the replica cannot take, or empty if its own copy cannot be read.
  std::string blob;
  Error why;
  /// Whether the replica has changes to it that it cannot give.
  bool unpublished = false;
};

/// One replica's side of sync through a mailbox. It works in passes: list, merge what is new, publish what the mailbox
/// lacks, compact, purge deleted documents, and delete what has been replaced. The caller makes each request and gives
/// the answer.
///
/// A pass may be dropped at any point, by a failure, a crash or a new `begin`, and nothing is lost. `memory` only saves
/// work and times the grace wait, so it may be stale or missing.
///
/// The first pass costs every document. A later one costs the listing, and the documents that have changed.
class MailboxProtocol {
 public:
  /// `memory` is from an earlier run with this mailbox and key. Bytes that do not decode count as none.
  MailboxProtocol(Storage& storage, MailboxSettings settings, ByteView memory = {});

  /// With `verify`, the pass reads every blob again.
  void begin(bool verify = false);
  /// Says that `MailboxSettings::wanted` now holds for these documents.
  void reconsider(const Selection& selection) { ledger_.touch(selection); }
  /// From the next `begin` on, it syncs these in place of `MailboxSettings::selection`.
  void select(NameSet selected);
  /// Whether it has called `Storage::mark_sent` since the last call.
  [[nodiscard]] bool take_marked() noexcept { return std::exchange(marked_, false); }
  /// The next request, or nothing once the pass is over. Throws what the storage does, and `Error` (io), after
  /// publishing, if every listing was out of date.
  [[nodiscard]] std::optional<MailboxRequest> next();

  void listed(std::vector<Blob> listing);
  /// `content` is nothing if the blob has gone.
  void got(const Blob& blob, std::optional<Bytes> content);
  /// The mailbox works, but not for this blob.
  void unreadable(const Blob& blob, const std::string& cause);
  void stored(Blob blob);
  void removed(const Blob& blob);

  /// Whether each side now has what the other had at `begin`, but for what is skipped. The rest of the pass is tidying.
  [[nodiscard]] bool settled() const noexcept { return settled_; }
  [[nodiscard]] std::vector<SkippedBlob> skipped() const;
  /// Of the documents that the replica has or is to take, by name: all whose own copy cannot be read, and others up
  /// to `most_documents_named`.
  [[nodiscard]] std::map<std::string, SkippedDocument> skipped_documents() const;
  /// Whether a listing of this pass showed a blob that had come, changed or gone.
  [[nodiscard]] bool found_news() const noexcept { return pass_.found_news; }
  /// Whether some blob that is there has decoded, which shows that the key, or having none, is right.
  [[nodiscard]] bool knows_a_bundle() const;
  [[nodiscard]] Bytes memory() const;
  /// Moves on whenever `memory` may have changed.
  [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
  /// Whether enough has changed since a `revision` to repay writing `memory`, which costs every document.
  [[nodiscard]] bool worth_saving(std::uint64_t since) const;

 private:
  enum class Stage { list, read, publish, compact, purge, confirm, remove, done };

  void remember(ByteView memory);
  void record(KnownBlob known);
  void forget(const std::string& name);
  void review();
  [[nodiscard]] bool needs_reading_again(const KnownBlob& known) const;
  void merge_incoming();
  void note_state_sizes(const OpenedBlob& blob);
  [[nodiscard]] bool read_lately(const KnownBlob& known) const;
  [[nodiscard]] std::optional<MailboxRequest> next_put();
  [[nodiscard]] Stage after_reading();
  void compact();
  void measure(const std::string& document);
  [[nodiscard]] Stage plan_removals();
  [[nodiscard]] std::optional<MailboxRequest> next_purge();
  [[nodiscard]] bool must_go(const KnownBlob& known, const std::string& document) const;
  /// Nothing can outrun a blob's new content, so that needs no grace wait.
  [[nodiscard]] bool rewrites_in_place() const noexcept;
  void rewrite(const Blob& blob, Bundle bundle);

  MailboxSettings settings_;
  MailboxReplica replica_;
  MailboxLedger ledger_;
  CompactionPlanner planner_;
  std::map<std::string, WallTime> measured_at_;
  WallTime retried_unreadable_at_;
  /// The replica's version when it last compacted.
  Digest compacted_;
  /// Grows by the weight of each blob that is recorded or forgotten.
  std::uint64_t revision_ = 0;

  /// What one pass keeps between requests.
  struct Pass {
    WallTime start;
    bool verify = false;
    Stage stage = Stage::list;
    int listings = 0;
    bool found_news = false;
    /// A blob of the last listing that had gone when it was fetched.
    std::optional<std::string> missed;
    /// The replica's version and losses when blobs that had waited were last fetched.
    std::optional<std::pair<Digest, std::uint64_t>> fetched_at;
    std::deque<Blob> to_read;
    std::vector<OpenedBlob> incoming;
    std::size_t incoming_bytes = 0;
    WritePlan to_write;
    /// Taken off `to_write`, and yet to be put.
    std::deque<OpenedBlob> outgoing;
    KnownBlob writing;
    /// The documents of which only changes were published.
    std::vector<std::string> edited;
    /// The name of the last blob that it has set about purging.
    std::string purged;
    std::vector<Blob> to_remove;
  };
  Pass pass_;
  bool settled_ = false;
  bool marked_ = false;
};

/// Makes one request of `mailbox`, and gives `protocol` the answer. Returns the bytes of content that moved.
std::size_t perform(const MailboxRequest& request, Mailbox& mailbox, MailboxProtocol& protocol);

}  // namespace aunar::detail
