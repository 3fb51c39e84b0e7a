#pragma once

#include "document/facts/placement.hpp"
#include "document/indexes/summed_tree.hpp"
#include "document/state/node.hpp"

namespace aunar::detail {

class TreeNode;

/// Where a node stands among its siblings: at its place in the tree's list, or with none last, and then by its id.
struct Seat {
  Dot place;
  Dot id;
  /// Saves looking the place up, for as long as the node is there. Only a place that it was moved to keeps its run.
  Run* run = nullptr;

  bool operator==(const Seat& other) const noexcept { return place == other.place && id == other.id; }
};
[[nodiscard]] bool seat_precedes(const Places& list, const Seat& one, const Seat& other) noexcept;

/// The nodes that have one parent, in order. Each call is O(log n), or that many comparisons of seats.
class Siblings : public SummedTree<TreeNode> {
 public:
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] TreeNode& at(std::size_t index) const noexcept;
  /// How many come before a seat, which none need have.
  [[nodiscard]] std::size_t before(const Seat& seat) const noexcept;
  /// The greatest height of any, and the first that has it.
  [[nodiscard]] std::size_t height() const noexcept;
  [[nodiscard]] TreeNode& highest() const noexcept;
};

/// What a node's facts say that it should try, in order: a parent, and its place there.
struct Choices {
  struct Choice {
    Dot parent;
    Dot place;
  };

  explicit Choices(const Node& element);

  /// Each of its placements' parents, then where it came from, whose place may be absent. The last is the top.
  SmallVector<Choice, 3> all;
  /// How many of those are placements' parents.
  std::size_t placed = 0;
  /// The greatest of its placements, and the greatest of their ranks.
  Dot fact;
  std::uint64_t rank = 0;
};

/// An element of a list that is a tree, with where `Tree` has put it. That holds once the state is settled.
class TreeNode final : public Node, public SummedLinks<TreeNode> {
 public:
  /// The levels of nesting that a node takes: its map, and its array of children.
  static constexpr std::size_t levels_taken = 2;

  TreeNode(Node* list, Step step) noexcept;
  [[nodiscard]] static TreeNode& of(const Node& element) noexcept {
    return static_cast<TreeNode&>(const_cast<Node&>(element));
  }

  [[nodiscard]] Dot id() const noexcept { return seat_.id; }
  [[nodiscard]] const Seat& seat() const noexcept { return seat_; }
  /// Its parent, or null at the top.
  [[nodiscard]] TreeNode* above() const noexcept { return above_; }
  [[nodiscard]] const Siblings& below() const noexcept { return below_; }
  /// Stands for its `children`: a slot that is in no state, has no facts but a list's marker, and is its own list.
  [[nodiscard]] Node& children() const noexcept { return children_; }
  /// Only a map shows its children. Those of anything else are remains.
  [[nodiscard]] bool is_map() const noexcept { return is_map_; }
  /// Whether it shows, and every node above it is a map. O(depth) if the tree hides any.
  [[nodiscard]] bool is_in_view() const noexcept;
  /// Whether it is `other` or lies under it. O(the height of `other`).
  [[nodiscard]] bool descends_from(const TreeNode& other) const noexcept;
  /// Of one that shows. O(log n).
  [[nodiscard]] std::size_t index() const noexcept;
  /// Whether it stands where its only placement says, or at the top with none.
  [[nodiscard]] bool is_undisputed() const noexcept { return gave_way_ == 0 && !has_rivals_; }

  bool sum() noexcept;

 private:
  friend class Siblings;
  friend class Tree;

  /// What `Tree` has found out about a node in the present round.
  enum class Fate : std::uint8_t { on_path, in_view, hidden };

  TreeNode* above_ = nullptr;
  /// The set that it is in, or null. It is then `Tree`'s to say where it goes.
  Siblings* among_ = nullptr;
  std::uint64_t round_ = 0;
  /// When it last had a part in a node's giving way: see `Tree::era_`.
  std::uint64_t decided_in_ = 0;
  Fate fate_ = Fate::on_path;
  bool is_map_ = false;
  /// Whether it shows, and is no map.
  bool is_other_ = false;
  /// Whether it showed when it was last put anywhere.
  bool is_live_ = false;
  /// Whether its placements name several parents.
  bool has_rivals_ = false;
  /// Whether it has been placed anew since then.
  bool is_fresh_ = false;
  /// The number of its choices that it has had to give up.
  std::uint8_t gave_way_ = 0;
  /// The levels of nesting in it with its descendants, up to a bound; and the most among the siblings in its subtree.
  std::uint16_t height_ = 0;
  std::uint16_t greatest_height_ = 0;
  std::size_t count_ = 0;
  Siblings below_;
  Seat seat_;
  /// The parent and the place of its present choice.
  Choices::Choice choice_;
  Dot fact_;
  std::uint64_t rank_ = 0;
  mutable Node children_;
};

}  // namespace aunar::detail
