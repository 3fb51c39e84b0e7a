#pragma once

#include <aunar/document/timeline.hpp>

#include <unordered_set>

#include "store/file/archive.hpp"
#include "store/file/stored_pages.hpp"

namespace aunar::detail {

/// The histories of a file's documents, and their policies, within a transaction. An entry's id is its delta's number.
class Histories {
 public:
  /// `author` is for the documents that timelines make.
  Histories(StoreFile& file, Catalogue& catalogue, Archive& archive, std::string author) noexcept
      : file_(file), catalogue_(catalogue), archive_(archive), author_(std::move(author)) {}

  [[nodiscard]] const HistoryPolicies& policies();
  /// Sets a policy, and forgets what is past it.
  void keep(std::string_view prefix, std::string_view keep);
  /// Packs the histories of the documents under `prefix`, and forgets all that is past their policies.
  void compact(std::string_view prefix = {});
  /// Drops a document's history and its checkpoints.
  void forget(std::string_view document);

  /// Calls `append`, which adds `delta` to the log and moves `head`, and makes an entry of that if a policy wants one.
  void record(const Head& head, ByteView delta, std::string_view user, FunctionRef<void()> append);

  void read(std::string_view document, FunctionRef<void(const Timeline&)> use);
  void change(std::string_view document, FunctionRef<void(Timeline&)> use);
  /// A history that needs no transaction, unless that would take long to copy. For a reader that needs `all` of it,
  /// to copy is always the quicker way.
  struct Copy {
    MemoryPages pages;
    Timeline::Present present;
  };
  [[nodiscard]] std::optional<Copy> copy(std::string_view document, bool all);
  /// `Timeline::find_removed`, if the last change calls for that.
  void find_removed(std::string_view name, Document& document);
  void verify();

 private:
  [[nodiscard]] Timeline::Present present(const Head& head);
  /// To read. `head` must outlive them.
  [[nodiscard]] StoredPages pages_of(const Head& head);
  [[nodiscard]] Bytes saved(const Head& head);
  /// Follows each change to pages or policies that comes with no delta.
  void settle();

  StoreFile& file_;
  Catalogue& catalogue_;
  Archive& archive_;
  std::string author_;

  HistoryPolicies policies_;
  /// `StoreRow::records` when they were read.
  std::uint64_t records_ = 0;
  /// The documents that have had an entry since the store was opened, by id.
  std::unordered_set<std::uint64_t> tidied_;
  /// The file's token and position after the last entry, and its document. The next entry there need look nothing up.
  std::tuple<std::uint64_t, std::uint64_t, std::uint64_t> last_entry_;
};

/// Is drawn anew whenever pages change with no delta, so that a backup notices.
[[nodiscard]] Bytes history_stamp(StoreFile& file);
/// Gives a file the tables and the format that its pages and policies need, and no more.
void fit_to_history(StoreFile& file);

}  // namespace aunar::detail
