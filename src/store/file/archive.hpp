#pragma once

#include <aunar/document/document.hpp>

#include <optional>
#include <vector>

#include "store/file/catalogue.hpp"
#include "store/file/log.hpp"
#include "store/file/snapshot.hpp"

namespace aunar::detail {

/// About how many bytes a document's state has once it is expanded.
[[nodiscard]] std::uint64_t expanded_size(const Head& head) noexcept;

/// Documents' snapshots and logs, within a transaction. What it returns has been checked.
/// The calls that write update `head`, and leave it to the caller to store that.
class Archive {
 public:
  Archive(StoreFile& file, std::size_t log_bytes) noexcept : file_(file), log_bytes_(log_bytes) {}

  [[nodiscard]] EncodedDocument read(const Head& head, bool with_snapshot = true);
  [[nodiscard]] Document load(const Head& head) { return read(head).load(); }
  /// Only what a read or an edit at `path` needs (document/format/part.hpp), or nothing if that takes the whole.
  [[nodiscard]] std::optional<Document> load_part(const Head& head, std::string_view path);
  [[nodiscard]] bool in_shards(const Head& head) { return !directory(head).empty(); }
  /// It reads the deltas since the snapshot, and not the snapshot.
  [[nodiscard]] Version version(const Head& head) { return read(head, false).version(); }
  /// The document's state, if the file holds that as it would be sent. Otherwise it is empty.
  [[nodiscard]] Bytes saved_state(const Head& head);
  /// Checks that each shard is where the directory says.
  void verify_directory(const Head& head);
  /// Visits in order a document's rows after this number. `visit` must not use the archive.
  void each_after(const Head& head, std::uint64_t number, FunctionRef<void(const LogRow&)> visit);
  /// The deltas that lead from `point` to the head, if the log has them.
  [[nodiscard]] std::optional<std::vector<Delta>> deltas_since(const Head& head, LogPoint point);
  /// The join of the log's deltas that a replica at `known` lacks, if with those it has all of `current`.
  [[nodiscard]] std::optional<Delta> lacking(const Head& head, const Version& known, const Version& current);
  [[nodiscard]] std::uint64_t log_size(const Head& head);

  /// Whether a delta of this size makes `append` consider a snapshot, other than the delta itself.
  [[nodiscard]] static bool needs_saving(const Head& head, std::size_t delta_bytes, bool emptied) noexcept;
  /// For the snapshot that follows these deltas, which the log does not hold yet. If the document is `in_memory`, the
  /// plan may count on that. The snapshot of one that they have `emptied` is never put off.
  [[nodiscard]] SnapshotPlan plan(const Head& head, std::span<const ByteView> pending, bool in_memory, bool emptied);
  /// Adds an encoded delta, and writes a snapshot if one is due. To save work, the caller may give the `whole` document
  /// as the delta leaves it, and what it has made `ready` by a plan.
  void append(Head& head, ByteView delta, std::uint64_t origin, bool emptied, const Document* whole,
              const NextSnapshot* ready);
  /// Drops a document's snapshot and log, as one more change. That is the whole state of a `deleted` document or, with
  /// none, its eviction.
  void start_again(Head& head, const Document* deleted, std::uint64_t origin);
  /// Leaves a snapshot of `document`, and no log.
  void compact(Head& head, const Document& document);
  /// Replaces the rows of the snapshot that `head` describes, and returns their size.
  std::uint64_t write_rows(const Head& head, const EncodedDocument& encoded);

 private:
  [[nodiscard]] LogRow checked(const Head& head, Rows& rows, std::uint64_t number);
  [[nodiscard]] ByteView checked_part(const Head& head, Rows& rows, std::uint64_t part);
  [[noreturn]] void refuse_snapshot(const Head& head);
  /// Both are empty unless the snapshot has that form.
  [[nodiscard]] Bytes directory(const Head& head);
  [[nodiscard]] Bytes state(const Head& head);
  [[nodiscard]] Bytes shard(const Head& head, const ListedShard& listed);
  /// Adds the snapshot to what `read` has given without it, with only the shards that meet `path`.
  void add_snapshot(const Head& head, EncodedDocument& encoded, std::string_view path);
  void plan_shards(const Head& head, SnapshotPlan& plan, bool in_memory, bool emptied);
  void write_snapshot(Head& head, const NextSnapshot& next);
  [[nodiscard]] std::uint64_t write_shards(const Head& head, const EncodedDocument& encoded);

  StoreFile& file_;
  std::size_t log_bytes_;
};

}  // namespace aunar::detail
