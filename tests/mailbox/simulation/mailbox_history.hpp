#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aunar::sim::detail {

/// One step of a mailbox's history. Numbers are taken modulo what exists, so any subsequence is a history.
struct MailboxEvent {
  enum class Kind {
    edit,          ///< The replica edits a document.
    sync,          ///< It finishes its pass, or makes a whole one.
    step,          ///< It makes a few requests, so that passes interleave.
    crash,         ///< It dies, before or just after its next request, and keeps only what it had saved.
    deliver,       ///< Some writes and deletions arrive, in any order.
    deliver_half,  ///< Half a file arrives.
    duplicate,     ///< A file gets a conflicted copy.
    wait,          ///< Time passes.
    back_up,       ///< The folder is saved, for `roll_back`.
    save,          ///< The replica's store is saved, for `restore`.
    restore,       ///< Its store goes back to that, in use or not.
    copy,          ///< Its store becomes a copy of another's, in use or not.
    strange_blob,  ///< A stranger publishes an edit, in one blob with a part that no replica can take.
    rot_own,       ///< The replica's copy of a document is damaged, until the history ends or its store is replaced.
    evict,         ///< The replica forgets a document, sent or not.
    delete_document,
    // These destroy what the mailbox holds.
    damage,
    damage_silently,
    roll_back,
    wipe,
  };

  Kind kind = Kind::edit;
  std::size_t replica = 0;
  std::uint64_t choice = 0;
};

struct MailboxHistory {
  std::uint64_t seed = 0;
  std::size_t replicas = 2;
  std::size_t documents = 1;
  /// Whether replicas wait, before they delete, for longer than any file takes to arrive.
  bool grace = false;
  /// Whether the documents start large, so that blobs become too many before they become too heavy.
  bool large = false;
  /// Whether replicas may write over a file.
  bool put_replaces = false;
  std::vector<MailboxEvent> events;

  [[nodiscard]] static MailboxHistory draw(std::uint64_t seed, std::size_t replicas, std::size_t events);
  [[nodiscard]] std::string text() const;
};

/// Plays a history through `MailboxProtocol`, lets it come to rest, and says which promise broke, if one did:
///
/// - No deletion of a blob takes anything from the mailbox, but for deleted documents. With the grace wait, none does
/// so
///   even from a device's own copy.
/// - No dot is used twice, and at rest no blob has content of a deleted document.
/// - When a pass has settled, the mailbox has all that the replica had.
/// - Once faults stop, so do writes and deletions. Every replica, and a new one, then has every edit, but for those
///   whose only copies a `restore`, a `copy` or an `evict` took.
/// - A blob with a part that cannot be taken is never deleted, and its document is named by those that select it.
/// - At rest the other blobs are at most 64, and 4 times the states' bytes, and a pass only lists them.
[[nodiscard]] std::optional<std::string> play(const MailboxHistory& history);

/// Plays the histories that are drawn from `runs` seeds. Returns the first failure, with its history shrunk.
[[nodiscard]] std::optional<std::string> find_mailbox_failure(std::uint64_t first_seed, std::size_t runs,
                                                              std::size_t replicas, std::size_t events);

}  // namespace aunar::sim::detail
