#pragma once

#include <aunar/files/merge_file.hpp>
#include <aunar/function_ref.hpp>

#include <optional>

#include "files/merge/sides.hpp"

namespace aunar::detail {

/// The text of a merge as it is written, with two readings where there is a conflict.
class ForkedText {
 public:
  /// With `only`, every conflict goes to that side.
  explicit ForkedText(std::optional<Source> only) noexcept : only_(only) {}

  /// To append to.
  [[nodiscard]] std::string& text() noexcept { return text_; }
  /// The side whose reading is being written, if it is only one's.
  [[nodiscard]] std::optional<Source> only() const noexcept { return only_; }

  /// Has `write` append each side's reading. Either must be valid, whichever is taken of the other conflicts.
  void fork(FunctionRef<void(Source)> write);
  /// Widens each conflict to whole lines, and puts markers around those.
  [[nodiscard]] MergedFile finish(std::string_view newline) &&;

 private:
  /// Ours stands from `begin` to `middle`, and theirs from there to `end`.
  struct Fork {
    std::size_t begin, middle, end;
  };

  std::string text_;
  std::optional<Source> only_;
  std::vector<Fork> forks_;
};

}  // namespace aunar::detail
