#pragma once

#include <aunar/document/event.hpp>

#include <optional>
#include <unordered_map>

#include "document/state/tree.hpp"

namespace aunar::detail {

/// Where a node of a tree was before the open change, or is now.
struct NodePosition {
  [[nodiscard]] static NodePosition of(const TreeNode& node);

  bool shows = false;
  bool is_map = false;
  /// Whether it is a map and nothing else, so that a path leads to its children.
  bool is_plain_map = false;
  const TreeNode* above = nullptr;
  Seat seat;
};

/// What the open change did to the nodes under one array of a tree, but for their own members.
struct TreeDiff {
  using Paths = std::vector<std::pair<std::string, const TreeNode*>>;

  /// `before` has every node that the change touched, and the old places of all of them are still in their order.
  /// It gives nothing if a conflict of values at a node hides a part of the change.
  [[nodiscard]] static std::optional<TreeDiff> of(const Node& list, const std::string& path,
                                                  const std::unordered_map<const TreeNode*, NodePosition>& before,
                                                  Syntax syntax);

  /// Insertions, moves and removals.
  std::vector<Edit> edits;
  /// With their paths in the new view, in order: the nodes that were inserted, and the touched ones that were there.
  Paths inserted;
  Paths stayed;
};

}  // namespace aunar::detail
