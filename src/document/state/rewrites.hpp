#pragma once

#include "document/state/node.hpp"

namespace aunar::detail {

/// A text's rewrites are noted in its **margin**: a key beside it that never shows. So its own slot, which each
/// keystroke looks at, stays small, and whatever clears that slot clears them too.
[[nodiscard]] Step margin_step(const Step& text);
/// Whether it has a margin's key, or that of the marks or the bylines, and nothing of a user's.
[[nodiscard]] bool is_margin(const Node& node) noexcept;
/// The text of a margin, or null if that has no items.
[[nodiscard]] Node* text_of_margin(const Node& margin);

/// A rewrite whose ends are here, and whose piece has not all been deleted.
struct PlacedRewrite : Rewrite {
  [[nodiscard]] std::string text() const;

  Dot note;
  Claim id = 0;
  /// What is left of the piece, in order.
  std::vector<Slice> live;
  /// The positions that it spans now.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The rewrites of one text. It costs O(log n) for each.
struct Rewrites {
  Rewrites(const Node& margin, const Places& text);

  /// The pairs that meet or touch, and of which neither saw the other. Two deletions of the same items are no pair.
  /// Two that one character divides are a pair if they share a word.
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> concurrent_pairs(const Places& text) const;

  std::vector<PlacedRewrite> placed;
  /// The notes that no longer mean anything.
  std::vector<Dot> spent;
  /// The notes with an end that is not here, and that end.
  std::vector<std::pair<Dot, Dot>> adrift;
};

/// Whether a margin has such a pair, or could come to have one with no change to the margin.
[[nodiscard]] bool rewrites_may_meet(const Node& margin);

}  // namespace aunar::detail
