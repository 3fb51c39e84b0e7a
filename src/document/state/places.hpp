#pragma once

#include <memory>
#include <set>

#include "document/indexes/claim_index.hpp"
#include "document/indexes/moved_places.hpp"
#include "sequence/sequence.hpp"

namespace aunar::detail {

class MarkIndex;
class Node;
class Tree;

/// The sequence of a list or text, and what it takes to find where a list's elements stand.
struct Places : Sequence {
  Places(RunIndex& index, Node& owner, bool is_text);
  ~Places();
  [[nodiscard]] static Places& of(const Run& run) noexcept { return static_cast<Places&>(Sequence::of(run)); }

  Node& node;
  MovedPlaces moves;
  /// The elements that show and have no place here. They stand last.
  std::set<Dot> placeless;
  /// Null until an element has a claim.
  std::unique_ptr<ClaimIndex> claims;
  /// Of a text: see `MarkIndex::of`.
  std::unique_ptr<MarkIndex> marks;
  /// Of a list that is a tree.
  std::unique_ptr<Tree> tree;
  /// It is known to have more than the items that it was created with.
  bool extended = false;

  [[nodiscard]] bool has_contested_claims() const noexcept { return claims && !claims->contested().empty(); }
};

/// The items of a sequence that come one after another from its root, with consecutive dots. In a container that was
/// created with content, they are that content. O(runs).
[[nodiscard]] DotRange first_chain(const Places& places) noexcept;

}  // namespace aunar::detail
