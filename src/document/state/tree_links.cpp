// Keeps the nodes of a `Tree` under the parents that they were given, and their heights up to date.

#include <algorithm>

#include "document/state/state.hpp"
#include "document/state/tree.hpp"

namespace aunar::detail {

TreeNode& tree_node_around(const Node& node) noexcept {
  const Node* at = &node;
  while (at->role() != Role::tree_node) at = at->parent();
  return TreeNode::of(*at);
}

TreeNode* Tree::find(Dot id) const noexcept {
  return id ? static_cast<TreeNode*>(list_.node.find(make_step(StepKind::element, id))) : nullptr;
}

std::uint64_t Tree::next_rank() const noexcept { return std::max(ranks_.value(), ranks_.value() + 1); }

bool Tree::fits(const TreeNode& node, const TreeNode* parent) const noexcept {
  // What is above a node takes no more than the tree's height less its own, which mostly settles it on the way up.
  std::size_t height = node.height_;
  for (; parent != nullptr; parent = parent->above_) {
    height += TreeNode::levels_taken;
    if (height + std::max(top_.height(), removed_.height()) <= room() + parent->height_) return true;
  }
  return height <= room();
}

void Tree::count_height(Dot id, std::size_t height, bool adds) {
  if (adds) {
    ++heights_[{id, height}];
  } else if (const auto counted = heights_.find({id, height}); --counted->second == 0) {
    heights_.erase(counted);
  }
}

/// It is never more than fits at the top, where a node has nowhere else to go.
std::size_t Tree::own_height(const TreeNode& node) const noexcept {
  if (heights_.empty()) return std::min(room(), TreeNode::levels_taken);
  const auto after = heights_.lower_bound({node.id() + 1, 0});
  const bool has_any = after != heights_.begin() && std::prev(after)->first.first == node.id();
  return std::min(room(), has_any ? std::prev(after)->first.second : TreeNode::levels_taken);
}

void Tree::link(State& state, TreeNode& node) {
  state.touch(node);
  if (node.among_ != nullptr) return;
  const bool was_live = std::exchange(node.is_live_, node.shows());
  const bool is_fresh = std::exchange(node.is_fresh_, false) || !was_live;
  const State::Shift former{id_of(node.above_), node.seat_.place};
  if (node.above_ != nullptr && !node.above_->is_map_) state.touch(*node.above_);
  node.above_ = nullptr;
  node.seat_.place = node.is_live_ ? node.choice_.place : Dot{};
  const bool was_moved_there = node.seat_.place && node.seat_.place != node.id();
  Run* const run = was_moved_there ? list_.find(node.seat_.place) : nullptr;
  node.seat_.run = run != nullptr && run->element() == node.id() ? run : nullptr;
  if (!node.is_live_) return update_height(&node);

  if (is_fresh) state.shifts_.erase(&node);
  if (is_fresh && node.gave_way_ > 0) {
    const Choices::Choice first = Choices(node).all.front();
    state.shifts_.emplace(&node, State::Shift{first.parent, first.place});
  } else if (!is_fresh && former.parent != node.choice_.parent) {
    state.shifts_.emplace(&node, former);
  }

  if (node.choice_.parent) {
    node.above_ = &TreeNode::of(state.make_child(list_.node, make_step(StepKind::element, node.choice_.parent)));
    if (!node.above_->is_map_) state.touch(*node.above_);
  }
  update_height(&node);
  insert(node, node.above_ != nullptr ? node.above_->below_ : top_);
  update_height(node.above_);
}

void Tree::insert(TreeNode& node, Siblings& siblings) const noexcept {
  node.among_ = &siblings;
  siblings.insert(node, [&](const TreeNode& other) { return seat_precedes(list_, node.seat_, other.seat_); });
}

void Tree::unlink(TreeNode& node) noexcept {
  if (node.among_ == nullptr) return;
  std::exchange(node.among_, nullptr)->erase(node);
  update_height(node.above_);
}

/// After a change to a node or to its children. A removed node is among the removed ones while it has any.
void Tree::update_height(TreeNode* node) noexcept {
  for (; node != nullptr; node = node->above_) {
    const std::size_t below = node->below_.size() > 0 ? TreeNode::levels_taken + node->below_.height() : 0;
    // Past the limit it need not be exact, and so a change goes only so far up.
    const auto height = static_cast<std::uint16_t>(std::min(std::max(own_height(*node), below), max_nesting + 1));
    const bool changed = std::exchange(node->height_, height) != height;
    if (node->among_ == &removed_ && below == 0) return unlink(*node);
    if (node->among_ == nullptr && !node->is_live_ && !node->shows() && below > 0) return insert(*node, removed_);
    if (node->among_ == nullptr || !changed) return;
    node->among_->resum(*node);
  }
}

void Tree::tell_outer_tree(State& state) {
  if (!list_.node.is_in_tree()) return;
  const TreeNode& outer = tree_node_around(list_.node);
  const std::size_t inside = std::max(top_.height(), removed_.height());
  const std::size_t height = inside > 0 ? list_.node.depth() + 1 + inside - outer.depth() : 0;
  if (height == height_outside_) return;
  if (height > 0) state.count_height(outer, height, true);
  if (height_outside_ > 0) state.count_height(outer, std::exchange(height_outside_, height), false);
  height_outside_ = height;
}

}  // namespace aunar::detail
