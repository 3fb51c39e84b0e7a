#pragma once

#include <aunar/sync/name_set.hpp>
#include <aunar/sync/storage.hpp>

#include <optional>

namespace aunar::detail {

/// A place in a storage's log, for whoever keeps something about each document and must learn which have changed.
class ChangeCursor {
 public:
  /// Moves to the end of the log, within a `read`. Returns the documents of `selected` that have changed on the way.
  /// It costs the entries that it passes.
  ///
  /// At first, in a new incarnation, and if the log cannot tell, it returns nothing. Only then can a
  /// document have gone, or gone back, other than by an eviction.
  [[nodiscard]] std::optional<NameSet> advance(Storage& storage, const NameSet& selected);
  [[nodiscard]] std::uint64_t position() const noexcept { return position_; }
  [[nodiscard]] Incarnation incarnation() const noexcept { return incarnation_; }

 private:
  Incarnation incarnation_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace aunar::detail
