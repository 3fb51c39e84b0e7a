#pragma once

#include "codec/words.hpp"
#include "document/import/subsequence.hpp"

namespace aunar::detail {

/// The stretches in which two texts differ, in their units and in order. It matches whole lines first, and then the
/// words between those. Stretches that only a blank divides are one.
[[nodiscard]] std::vector<Gap> diff_words(const Words& old_words, const Words& new_words);

/// A part of a base text that we changed, with what each side has in its place.
struct Chunk {
  enum class Theirs {
    unchanged,
    deleted_too,  ///< Neither side inserted anything, and between them they deleted all of it.
    changed,
  };

  Theirs state = Theirs::unchanged;
  /// Units of their text, as the old side of a gap, and of ours as the new.
  Gap gap;
  /// Whether they still have some of the base that we deleted.
  bool they_kept = false;
};

/// Where our changes to `base` go in their text, in order. Changes of the two sides that meet make one chunk.
[[nodiscard]] std::vector<Chunk> place_changes(const Words& base, const Words& ours, const Words& theirs);

}  // namespace aunar::detail
