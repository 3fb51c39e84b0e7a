#pragma once

#include <aunar/function_ref.hpp>
#include <aunar/sync/selection.hpp>

#include <optional>
#include <string>
#include <vector>

#include "store/file/store_file.hpp"

namespace aunar::detail {

/// Identifies one state of a document in a file, even if the file is restored and takes another course.
struct LogPoint {
  /// The number of the latest delta. They count from 1.
  std::uint64_t last = 0;
  /// A hash of all the deltas so far.
  std::uint64_t history = 0;

  bool operator==(const LogPoint&) const = default;
};

/// A row of the table `documents`. Always `log_start <= snapshot_at <= point.last`.
struct Head {
  /// It is 0 for a document that was never written.
  std::uint64_t id = 0;
  std::string name;
  /// Empty while it has neither a value nor a conflict.
  std::string type;
  /// The log holds the deltas after this one.
  std::uint64_t log_start = 0;
  /// The snapshot holds the deltas up to this one. At 0 there is no snapshot.
  std::uint64_t snapshot_at = 0;
  LogPoint point;
  std::uint64_t snapshot_size = 0;
  /// How many more bytes of log are worth replaying before a new snapshot is.
  std::uint64_t room = 0;
  /// Without it, the document is known to have no conflict.
  bool may_have_conflicts = false;
  /// How many it has, if the last to write it counted them.
  std::optional<std::uint64_t> conflicts = std::nullopt;

  /// Whether it has been evicted, and not written since. Then only its row is left, with a snapshot of no bytes.
  [[nodiscard]] bool evicted() const noexcept {
    return snapshot_size == 0 && snapshot_at != 0 && snapshot_at == point.last;
  }
  /// Whether it is empty, with no log from before that. A deleted one is, unless release 1.0 wrote it.
  [[nodiscard]] bool is_bare() const noexcept {
    return type.empty() && snapshot_at == point.last && log_start + 1 >= point.last;
  }
};

/// The table `documents`, within a transaction. What it returns has been checked.
class Catalogue {
 public:
  explicit Catalogue(StoreFile& file) noexcept : file_(file) {}

  [[nodiscard]] Head find(std::string_view name);
  [[nodiscard]] Head find(std::uint64_t id);
  /// Those that were ever written and are not evicted, by name.
  [[nodiscard]] std::vector<Head> list(const Selection& selection);
  /// The first `count` of them whose names come after `name`. It costs only those. With `past_damage`, a row that
  /// is damaged comes as a head with only its name.
  [[nodiscard]] std::vector<Head> list(const Selection& selection, std::string_view name, std::size_t count,
                                       bool past_damage = false);
  /// Visits by name those whose conflicts are open or uncounted, until `visit` returns false. It costs only those.
  void each_conflicted(std::string_view prefix, FunctionRef<bool(const Head&)> visit);
  /// Gives a new document its id.
  void enrol(Head& head);
  void write(const Head& head);

 private:
  [[nodiscard]] Head read(const Rows& row);
  void expect_all_names(std::uint64_t sum);
  void check_index();

  StoreFile& file_;
  bool index_checked_ = false;
  bool conflicts_indexed_ = false;
};

}  // namespace aunar::detail
