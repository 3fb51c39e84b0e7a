#pragma once

#include <aunar/document/document.hpp>

#include <limits>
#include <optional>
#include <vector>

#include "store/file/catalogue.hpp"

namespace aunar::detail {

/// No limit applies to a store's own data.
inline constexpr Limits own_data{.max_input_bytes = std::numeric_limits<std::size_t>::max()};

/// A row of the table `log`.
struct LogRow {
  std::uint64_t position = 0;
  std::uint64_t document = 0;
  /// Among its document's deltas.
  std::uint64_t number = 0;
  /// The incarnation that it came from, or 0.
  std::uint64_t origin = 0;
  std::uint64_t checksum = 0;
  ByteView delta;
};

/// Documents' snapshots and logs, within a transaction. What it returns has been checked.
/// The calls that write update `head`, and leave it to the caller to store that.
class Archive {
 public:
  Archive(StoreFile& file, std::size_t log_bytes) noexcept : file_(file), log_bytes_(log_bytes) {}

  [[nodiscard]] Document load(const Head& head);
  /// Only what a read or an edit at `path` needs (document/part.hpp), or nothing if that takes the whole.
  [[nodiscard]] std::optional<Document> load_part(const Head& head, std::string_view path);
  /// It reads the deltas since the snapshot, and not the snapshot.
  [[nodiscard]] Version version(const Head& head);
  /// Empty if there is none.
  [[nodiscard]] Bytes snapshot(const Head& head);
  /// Visits in order a document's rows after this number. `visit` must not use the archive.
  void each_after(const Head& head, std::uint64_t number, FunctionRef<void(const LogRow&)> visit);
  /// Likewise for all documents' rows after a position, until `visit` returns false.
  void each_after(std::uint64_t position, FunctionRef<bool(const LogRow&)> visit);
  /// The deltas that lead from `point` to the head, if the log has them.
  [[nodiscard]] std::optional<std::vector<Delta>> deltas_since(const Head& head, LogPoint point);
  /// The join of the log's deltas that a replica at `known` lacks, if with those it has all of `current`.
  [[nodiscard]] std::optional<Delta> lacking(const Head& head, const Version& known, const Version& current);
  [[nodiscard]] std::uint64_t log_size(const Head& head);

  /// Adds the encoded delta that has brought `document`, or a part, to its present state, and compacts if that is due.
  void append(Head& head, ByteView delta, std::uint64_t origin, const Document& document, bool is_part);
  /// Leaves a snapshot of `document`, and no log.
  void compact(Head& head, const Document& document);

 private:
  [[nodiscard]] LogRow checked(const Head& head, Rows& rows, std::uint64_t number);
  [[nodiscard]] ByteView checked_part(const Head& head, Rows& rows, std::uint64_t part);
  void replay_log(const Head& head, Document& document);
  void write_snapshot(Head& head, ByteView state, const Version& version);
  void trim_log(Head& head, std::uint64_t budget);

  StoreFile& file_;
  std::size_t log_bytes_;
};

}  // namespace aunar::detail
