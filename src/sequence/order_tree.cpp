// The calls of `OrderTree` that change it.

#include "sequence/order_tree.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

namespace aunar::detail {

void OrderTree::Branch::put(std::size_t index, Entry& child) noexcept {
  std::copy_backward(children.data() + index, children.data() + count, children.data() + count + 1);
  children[index] = &child;
  child.up = this;
  ++count;
}

OrderTree::Entry& OrderTree::Branch::take(std::size_t index) noexcept {
  Entry& child = *children[index];
  std::copy(children.data() + index + 1, children.data() + count, children.data() + index);
  children[--count] = nullptr;
  return child;
}

void OrderTree::Branch::give_tail(std::size_t from, Branch& right) noexcept {
  right.height = height;
  while (count > from) right.put(0, take(count - 1));
  sum();
  right.sum();
}

void OrderTree::Branch::sum() noexcept {
  Entry total{.up = up, .least_depth = std::numeric_limits<std::int32_t>::max()};
  for (std::size_t i = 0; i < count; ++i) {
    total.extent += children[i]->extent;
    total.least_depth = std::min(total.least_depth, total.net_depth + children[i]->least_depth);
    total.net_depth += children[i]->net_depth;
  }
  static_cast<Entry&>(*this) = total;
}

/// Once a branch's depths come out as they were, its ancestors need only the change in its extent.
void OrderTree::sum_upwards(Branch* branch) noexcept {
  for (; branch != nullptr; branch = branch->up) {
    const Entry before = static_cast<const Entry&>(*branch);
    branch->sum();
    if (branch->up != nullptr && branch->net_depth == before.net_depth && branch->least_depth == before.least_depth) {
      return grow_by(*branch->up, branch->extent - before.extent);
    }
  }
}

/// Leaves the branches above it to be summed.
void OrderTree::count_brackets(Leaf& leaf, std::int32_t opens, std::int32_t closes) noexcept {
  leaf.opens += opens;
  leaf.closes += closes;
  leaf.net_depth = leaf.least_depth = leaf.opens - leaf.closes;
}

void OrderTree::add_brackets(Leaf& leaf, std::int32_t opens, std::int32_t closes) noexcept {
  count_brackets(leaf, opens, closes);
  if (opens != closes) sum_upwards(leaf.up);
}

void OrderTree::destroy(Branch* branch) noexcept {
  for (std::size_t i = 0; branch->height > 1 && i < branch->count; ++i) destroy(&branch->branch(i));
  delete branch;
}

void OrderTree::clear() noexcept {
  if (root_ != nullptr) destroy(root_);
  root_ = nullptr;
}

void OrderTree::assign(std::vector<Entry*> leaves) {
  for (Entry* const leaf : leaves) count_brackets(static_cast<Leaf&>(*leaf), 0, 0);
  std::vector<std::unique_ptr<Branch>> made;
  std::vector<Entry*> level = std::move(leaves);
  for (std::uint32_t height = 1; height == 1 || level.size() > 1; ++height) {
    const std::uint64_t count = level.size();
    const std::uint64_t branches = (count + capacity - 1) / capacity;
    for (std::uint64_t i = 0; i < branches; ++i) {
      Branch& branch = *made.emplace_back(std::make_unique<Branch>());
      branch.height = height;
      for (auto child = i * count / branches; child < (i + 1) * count / branches; ++child) {
        branch.put(branch.count, *level[child]);
      }
      branch.sum();
      level[i] = &branch;
    }
    level.resize(branches);
  }
  // The root is the last to be made, and owns the others.
  for (auto& branch : made) root_ = branch.release();
}

void OrderTree::grow() {
  auto* const root = new Branch;
  root->height = root_->height + 1;
  root->put(0, *root_);
  root->sum();
  root_ = root;
}

void OrderTree::make_room(Branch& branch) {
  if (branch.count < capacity) return;
  if (&branch == root_) grow();
  make_room(*branch.up);
  auto* const right = new Branch;
  branch.give_tail(capacity / 2, *right);
  branch.up->put(branch.up->index_of(branch) + 1, *right);
}

void OrderTree::insert(Leaf& leaf, const Gap& gap) {
  if (root_ == nullptr) {
    root_ = new Branch;
    root_->put(0, leaf);
  } else {
    Leaf& beside = gap.after != nullptr ? *gap.after : *first();
    make_room(*beside.up);
    beside.up->put(gap.after != nullptr ? beside.up->index_of(beside) + 1 : 0, leaf);
  }
  count_brackets(leaf, gap.opens, gap.closes);
  if (gap.lender != nullptr) count_brackets(*gap.lender, -gap.opens, -gap.closes);
  sum_upwards(leaf.up);
  if (gap.lender != nullptr && gap.lender->up != leaf.up) sum_upwards(gap.lender->up);
}

void OrderTree::erase(Leaf& leaf) noexcept {
  Branch* branch = leaf.up;
  branch->take(branch->index_of(leaf));
  leaf.up = nullptr;
  while (branch->count == 0) {
    if (branch == root_) return clear();
    const std::unique_ptr<Branch> emptied(branch);
    branch = branch->up;
    branch->take(branch->index_of(*emptied));
  }
  sum_upwards(branch);
  mend(branch);
}

/// Brings `branch` and its ancestors back to their least fill.
void OrderTree::mend(Branch* branch) noexcept {
  while (branch != root_) {
    if (branch->count >= least_fill) {
      branch = branch->up;
      continue;
    }
    Branch& parent = *branch->up;
    if (parent.count == 1) {
      mend(&parent);
      continue;
    }
    const std::size_t index = std::max<std::size_t>(parent.index_of(*branch), 1);
    Branch& left = parent.branch(index - 1);
    Branch& right = parent.branch(index);
    const std::size_t both = left.count + right.count;
    const std::size_t kept = both <= capacity ? both : both / 2;
    while (left.count < kept) left.put(left.count, right.take(0));
    left.give_tail(kept, right);
    if (right.count == 0) delete &static_cast<Branch&>(parent.take(index));
    branch = &left;
  }
  while (root_->count == 1 && root_->height > 1) {
    const std::unique_ptr<Branch> old(root_);
    root_ = &old->branch(0);
    root_->up = nullptr;
  }
}

/// Splits every branch below the root that holds both `leaf` and the next one.
void OrderTree::cut_after(Leaf* leaf) {
  if (leaf == nullptr) return;
  std::vector<std::unique_ptr<Branch>> spares(root_->height - 1);
  for (auto& spare : spares) spare = std::make_unique<Branch>();
  for (Entry* at = leaf; at->up != root_; at = at->up) {
    Branch& branch = *at->up;
    const std::size_t tail = branch.index_of(*at) + 1;
    if (tail == branch.count) continue;
    Branch& right = *spares[branch.height - 1].release();
    branch.give_tail(tail, right);
    branch.up->put(branch.up->index_of(branch) + 1, right);
  }
}

std::size_t OrderTree::root_index_after(const Leaf* leaf) const noexcept {
  if (leaf == nullptr) return 0;
  const Entry* at = leaf;
  while (at->up != root_) at = at->up;
  return root_->index_of(*at) + 1;
}

void OrderTree::move(Leaf& from, Leaf& to, Leaf* after) {
  Leaf* const before = previous(from);
  if (after == before || after == &to) return;
  // After three cuts the leaves to move fill whole children of the root, which change places.
  const std::array seams{before, &to, after};
  if (root_->count + seams.size() > capacity) grow();
  std::array<Leaf*, 2 * seams.size()> beside_seams{};
  for (std::size_t i = 0; i < seams.size(); ++i) {
    beside_seams[2 * i] = seams[i];
    beside_seams[(2 * i) + 1] = seams[i] != nullptr ? next(*seams[i]) : nullptr;
    cut_after(seams[i]);
  }
  std::array bounds{root_index_after(before), root_index_after(&to), root_index_after(after)};
  std::ranges::sort(bounds);
  Entry** const children = root_->children.data();
  std::rotate(children + bounds[0], children + bounds[1], children + bounds[2]);
  root_->sum();
  for (const Leaf* leaf : beside_seams) {
    if (leaf != nullptr) mend(leaf->up);
  }
}

}  // namespace aunar::detail
