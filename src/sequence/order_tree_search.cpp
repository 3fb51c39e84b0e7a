// The calls of `OrderTree` that leave its order alone.

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "sequence/order_tree.hpp"

namespace aunar::detail {

std::size_t OrderTree::Branch::index_of(const Entry& child) const noexcept {
  return static_cast<std::size_t>(std::ranges::find(children, &child) - children.begin());
}

OrderTree::Entry* OrderTree::edge(Entry& entry, Side side) noexcept {
  Entry* at = &entry;
  while (at->height > 0) {
    const auto& branch = static_cast<Branch&>(*at);
    at = branch.children[side == Side::left ? 0 : branch.count - 1];
  }
  return at;
}

OrderTree::Entry* OrderTree::neighbour(const Entry& leaf, Side side) noexcept {
  for (const Entry* at = &leaf; at->up != nullptr; at = at->up) {
    const Branch& branch = *at->up;
    const std::size_t index = branch.index_of(*at);
    if (side == Side::left && index > 0) return edge(*branch.children[index - 1], Side::right);
    if (side == Side::right && index + 1 < branch.count) return edge(*branch.children[index + 1], Side::left);
  }
  return nullptr;
}

OrderTree::Entry& OrderTree::find(std::uint64_t& offset, Measure measure) const noexcept {
  Entry* at = root_;
  while (at->height > 0) {
    Entry* const* child = static_cast<Branch*>(at)->children.data();
    for (; (*child)->extent.*measure <= offset; ++child) offset -= (*child)->extent.*measure;
    at = *child;
  }
  return *at;
}

Extent OrderTree::extent_before(const Entry& leaf) noexcept {
  Extent before;
  for (const Entry* at = &leaf; at->up != nullptr; at = at->up) {
    for (Entry* const* child = at->up->children.data(); *child != at; ++child) before += (*child)->extent;
  }
  return before;
}

bool OrderTree::precedes(const Entry& left, const Entry& right) noexcept {
  const Entry* one = &left;
  const Entry* other = &right;
  for (; one->up != other->up; one = one->up) other = other->up;
  return one->up->index_of(*one) < one->up->index_of(*other);
}

void OrderTree::freshen(Entry& entry, SumDepths sum) noexcept {
  if (!std::exchange(entry.is_stale, false)) return;
  if (entry.height == 0) return sum(entry);
  auto& branch = static_cast<Branch&>(entry);
  branch.net_depth = 0;
  branch.least_depth = std::numeric_limits<std::int32_t>::max();
  for (Entry* const child : std::span(branch.children).first(branch.count)) {
    freshen(*child, sum);
    branch.least_depth = std::min(branch.least_depth, branch.net_depth + child->least_depth);
    branch.net_depth += child->net_depth;
  }
}

OrderTree::Entry* OrderTree::next_sinking(const Entry& leaf, Side side, std::int32_t& depth, SumDepths sum) noexcept {
  // To the left, an index wraps round past the first child.
  const std::size_t step = side == Side::right ? 1 : std::numeric_limits<std::size_t>::max();
  const Branch* branch = leaf.up;
  for (std::size_t index = branch != nullptr ? branch->index_of(leaf) + step : 0; branch != nullptr;) {
    if (index >= branch->count) {
      if (branch->up != nullptr) index = branch->up->index_of(*branch) + step;
      branch = branch->up;
      continue;
    }
    Entry& child = *branch->children[index];
    freshen(child, sum);
    const std::int32_t at_start = side == Side::right ? depth : depth - child.net_depth;
    if (at_start + child.least_depth >= 0) {
      depth = side == Side::right ? depth + child.net_depth : at_start;
      index += step;
    } else if (child.height == 0) {
      return &child;
    } else {
      branch = &branch->branch(index);
      index = side == Side::right ? 0 : branch->count - 1;
    }
  }
  return nullptr;
}

}  // namespace aunar::detail
