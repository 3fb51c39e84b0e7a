#pragma once

#include <atomic>
#include <optional>

#include "store/file/store_file.hpp"

namespace aunar::detail {

/// Names the writers of documents that are edited apart from the file, and whose dots reach it only later.
///
/// One open store has a salt at a time. When it closes, it leaves the salt beside the lease for the next, with a mark:
/// a point in the file's history that has every dot that was made with it. One incarnation has only one history, so a
/// file that has come as far in that incarnation has those dots too. On any doubt, and in a crash, the salt is lost.
///
/// All but `give_up` need the session's lock.
class Salt {
 public:
  /// Takes one, unless it has one that suits the file. In a transaction, no free salt can be ahead of what was read.
  void hold(const StoreFile& file);
  /// For a document that was read in the file's last transaction, and whose earlier changes are all committed.
  [[nodiscard]] std::uint64_t seed(const StoreFile& file);
  /// Call these at the start of each transaction that commits its writers' dots, and once that is committed.
  void before_commit(const StoreRow& row) noexcept;
  void after_commit(const StoreRow& row) noexcept;
  /// Says that one of its dots may never be committed. Documents that are open keep their writers.
  void give_up() noexcept { doubted_ = true; }
  /// Call it once its writers are gone, and all of their dots are committed.
  void give_back(const StoreFile& file);

 private:
  struct Mark {
    std::uint64_t incarnation = 0;
    std::uint64_t position = 0;
  };

  [[nodiscard]] bool reached(const StoreRow& row) const noexcept;

  std::optional<std::uint64_t> value_;
  /// A new salt has none until its first commit.
  std::optional<Mark> mark_;
  std::atomic<bool> doubted_ = false;
};

}  // namespace aunar::detail
