#pragma once

#include <array>

namespace aunar::detail {

/// The three texts of a merge.
enum class Source { base, ours, theirs };
inline constexpr std::array both_sides{Source::ours, Source::theirs};
inline constexpr std::array all_sources{Source::base, Source::ours, Source::theirs};

[[nodiscard]] inline Source other_side(Source side) noexcept {
  return side == Source::ours ? Source::theirs : Source::ours;
}

/// Something that each of them has.
template <class T>
struct Three {
  T base{};
  T ours{};
  T theirs{};

  T& operator[](Source source) noexcept {
    if (source == Source::base) return base;
    return source == Source::ours ? ours : theirs;
  }
  const T& operator[](Source source) const noexcept { return const_cast<Three&>(*this)[source]; }

  /// The one that changed, or ours if both did.
  [[nodiscard]] const T& merged() const { return ours == base ? theirs : ours; }
};

}  // namespace aunar::detail
