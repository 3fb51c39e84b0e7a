// The calls of `OrderTree` that only read it.

#include <algorithm>

#include "sequence/order_tree.hpp"

namespace aunar::detail {

std::size_t OrderTree::Branch::index_of(const Entry& child) const noexcept {
  return static_cast<std::size_t>(std::ranges::find(children, &child) - children.begin());
}

OrderTree::Leaf* OrderTree::edge(Entry& entry, std::uint32_t height, Side side) noexcept {
  Entry* at = &entry;
  for (; height > 0; --height) {
    const auto& branch = static_cast<Branch&>(*at);
    at = branch.children[side == Side::left ? 0 : branch.count - 1];
  }
  return static_cast<Leaf*>(at);
}

OrderTree::Leaf* OrderTree::neighbour(const Leaf& leaf, Side side) noexcept {
  for (const Entry* at = &leaf; at->up != nullptr; at = at->up) {
    const Branch& branch = *at->up;
    const std::size_t index = branch.index_of(*at);
    if (side == Side::left && index > 0) return edge(*branch.children[index - 1], branch.height - 1, Side::right);
    if (side == Side::right && index + 1 < branch.count) {
      return edge(*branch.children[index + 1], branch.height - 1, Side::left);
    }
  }
  return nullptr;
}

OrderTree::Found OrderTree::find(std::uint64_t offset, Measure measure) const noexcept {
  Extent before;
  Entry* at = root_;
  for (std::uint32_t height = root_->height; height > 0; --height) {
    Entry* const* child = static_cast<Branch*>(at)->children.data();
    for (; before.*measure + (*child)->extent.*measure <= offset; ++child) before += (*child)->extent;
    at = *child;
  }
  return {static_cast<Leaf*>(at), before};
}

Extent OrderTree::extent_before(const Leaf& leaf) noexcept {
  Extent before;
  for (const Entry* at = &leaf; at->up != nullptr; at = at->up) {
    for (Entry* const* child = at->up->children.data(); *child != at; ++child) before += (*child)->extent;
  }
  return before;
}

bool OrderTree::precedes(const Leaf& left, const Leaf& right) noexcept {
  const Entry* one = &left;
  const Entry* other = &right;
  for (; one->up != other->up; one = one->up) other = other->up;
  return one->up->index_of(*one) < one->up->index_of(*other);
}

// In both searches `depth` is relative to the leaf's own, so the subtree reaches to where it turns negative.

OrderTree::Bound OrderTree::subtree_end(Leaf& leaf) noexcept {
  if (leaf.closes > 0) return {&leaf, leaf.closes};
  std::int32_t depth = 0;
  const Branch* branch = leaf.up;
  for (std::size_t index = branch->index_of(leaf) + 1;;) {
    if (index == branch->count) {
      index = branch->up->index_of(*branch) + 1;
      branch = branch->up;
    } else if (Entry& child = *branch->children[index]; depth + child.least_depth >= 0) {
      depth += child.net_depth;
      ++index;
    } else if (branch->height == 1) {
      return {static_cast<Leaf*>(&child), -(depth + child.net_depth)};
    } else {
      branch = &branch->branch(index);
      index = 0;
    }
  }
}

OrderTree::Bound OrderTree::subtree_start(Leaf& leaf) const noexcept {
  if (leaf.opens > 0) return {&leaf, leaf.opens};
  std::int32_t depth = 0;
  const Branch* branch = leaf.up;
  for (std::size_t index = branch->index_of(leaf);;) {
    if (index == 0) {
      if (branch->up == nullptr) return {first(), -depth};
      index = branch->up->index_of(*branch);
      branch = branch->up;
    } else if (Entry& child = *branch->children[index - 1]; depth - child.net_depth + child.least_depth >= 0) {
      depth -= child.net_depth;
      --index;
    } else if (branch->height == 1) {
      return {next(static_cast<Leaf&>(child)), -depth};
    } else {
      branch = &branch->branch(index - 1);
      index = branch->count;
    }
  }
}

}  // namespace aunar::detail
