#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace aunar::detail {

/// A text cut into words and numbers, runs of blanks, line ends, and single graphemes of anything else. No cut falls
/// inside a grapheme.
class Words {
 public:
  enum class Kind : std::uint8_t { word, blank, line_end, other };

  /// `text` is UTF-8, and outlives this.
  explicit Words(std::string_view text);

  [[nodiscard]] std::size_t size() const noexcept { return starts_.size() - 1; }
  [[nodiscard]] Kind kind(std::size_t index) const noexcept { return starts_[index].kind; }
  /// The code points before a unit, or before the end.
  [[nodiscard]] std::size_t position(std::size_t index) const noexcept { return starts_[index].position; }
  [[nodiscard]] std::string_view text(std::size_t begin, std::size_t end) const noexcept {
    return text_.substr(starts_[begin].byte, starts_[end].byte - starts_[begin].byte);
  }
  [[nodiscard]] std::string_view operator[](std::size_t index) const noexcept { return text(index, index + 1); }

 private:
  struct Start {
    std::size_t byte;
    std::size_t position;
    Kind kind;
  };

  std::string_view text_;
  std::vector<Start> starts_;
};

/// Whether a word would form across the two, if one followed the other.
[[nodiscard]] bool would_fuse(std::string_view left, std::string_view right) noexcept;
/// Whether both have one word, or one character of a script that has no spaces.
[[nodiscard]] bool share_a_word(std::string_view one, std::string_view other);

}  // namespace aunar::detail
