#pragma once

// Which documents have changes that no peer has.
//
// A document's mark is a record of the last of its states that peers were known to hold. It is sent if all that its log
// has after that came from peers. So a commit writes no mark, and whatever changes a document with no thought of marks,
// as release 1.0 does, makes it unsent. A mark has the hash of the log up to it, and fits no other course of the file.

#include <map>
#include <span>

#include "store/file/catalogue.hpp"

namespace aunar::detail {

/// These calls work within a transaction.
class SentMarks {
 public:
  SentMarks(StoreFile& file, Catalogue& catalogue) noexcept : file_(file), catalogue_(catalogue) {}

  /// Whether peers hold all of a document, as they do of one that was never written. It loads nothing.
  [[nodiscard]] bool is_sent(const Head& head);
  /// The names of the selected that are not, sorted.
  [[nodiscard]] std::vector<std::string> unsent(const Selection& selection);

  /// `Storage::mark_sent`. This process knows it at once, and others after `save`.
  bool mark(std::span<const std::string> documents, std::uint64_t position);
  [[nodiscard]] bool has_unsaved() const noexcept { return !unsaved_.empty(); }
  void save();
  /// Once that has been committed.
  void saved() noexcept { unsaved_.clear(); }

  /// Runs `cut`, which may drop a document's log, and may add to it only what came from a peer.
  void keep_through(Head& head, FunctionRef<void()> cut);
  /// For a document that has just been evicted, and so has nothing to send.
  void forget(const Head& head);

 private:
  [[nodiscard]] bool only_peers_wrote_after(LogPoint point, const Head& head);
  void write(std::string_view document, LogPoint point);

  StoreFile& file_;
  Catalogue& catalogue_;
  std::map<std::string, LogPoint, std::less<>> unsaved_;
};

}  // namespace aunar::detail
