#pragma once

#include <aunar/sync/change_cursor.hpp>

#include <array>
#include <memory>

namespace aunar::detail {

/// Tells, time after time, whether two replicas need to sync.
class StorageComparison {
 public:
  StorageComparison(std::unique_ptr<Storage> one, std::unique_ptr<Storage> other, const Selection& selection)
      : sides_{{{std::move(one)}, {std::move(other)}}}, selected_(NameSet::of(selection)) {}

  /// Whether the version of some selected document differs, or cannot be read. The first call reads every version.
  /// A later one reads those that have changed on either side, and those that differed.
  [[nodiscard]] bool differ();
  /// Those that it found to.
  [[nodiscard]] const NameSet& differing() const noexcept { return in_doubt_; }
  /// The next `differ` reads the versions that are new to the selection.
  void select(NameSet selected);

 private:
  struct Side {
    std::unique_ptr<Storage> storage;
    ChangeCursor cursor;
  };

  void compare(const Selection& selection, NameSet& differing);

  std::array<Side, 2> sides_;
  NameSet selected_;
  /// The documents that have yet to be compared, and the others that may differ.
  NameSet unread_;
  NameSet in_doubt_;
};

/// Whether a sync between two stores, with no verifying, threw this for some documents after it had done all the rest.
/// Trying again is then of no use until a store changes. Damage may pass: a file that is being restored looks so.
[[nodiscard]] inline bool is_one_documents_fault(const Error& error) noexcept {
  using enum ErrorCode;
  const ErrorCode code = error.code();
  return code == newer_format || code == limit || code == diverged || code == invalid_input;
}

}  // namespace aunar::detail
