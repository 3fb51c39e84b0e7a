// The calls of `OrderTree` that change it.

#include "sequence/order_tree.hpp"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace aunar::detail {

void OrderTree::Branch::put(std::size_t index, Entry& child) noexcept {
  std::copy_backward(children.data() + index, children.data() + count, children.data() + count + 1);
  children[index] = &child;
  child.up = this;
  ++count;
  make_stale(*this);
}

OrderTree::Entry& OrderTree::Branch::take(std::size_t index) noexcept {
  Entry& child = *children[index];
  std::copy(children.data() + index + 1, children.data() + count, children.data() + index);
  children[--count] = nullptr;
  make_stale(*this);
  return child;
}

void OrderTree::Branch::give_tail(std::size_t from, Branch& right) noexcept {
  right.height = height;
  while (count > from) right.put(0, take(count - 1));
  sum();
  right.sum();
}

void OrderTree::Branch::sum() noexcept {
  extent = {};
  for (std::size_t i = 0; i < count; ++i) extent += children[i]->extent;
}

void OrderTree::destroy(Entry& entry) noexcept {
  if (entry.height == 0) return;
  const std::unique_ptr<Branch> branch(static_cast<Branch*>(&entry));
  for (std::size_t i = 0; i < branch->count; ++i) destroy(*branch->children[i]);
}

void OrderTree::clear() noexcept {
  if (root_ != nullptr) destroy(*std::exchange(root_, nullptr));
}

void OrderTree::assign(std::vector<Entry*> leaves) {
  std::vector<std::unique_ptr<Branch>> made;
  std::vector<Entry*> level = std::move(leaves);
  for (std::uint16_t height = 1; level.size() > 1; ++height) {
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
  root_ = level.front();
  for (auto& branch : made) std::ignore = branch.release();
}

void OrderTree::grow() {
  auto* const root = new Branch;
  root->height = static_cast<std::uint16_t>(root_->height + 1);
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

void OrderTree::insert(Entry& leaf, Entry& after) {
  if (&after == root_) grow();
  make_room(*after.up);
  after.up->put(after.up->index_of(after) + 1, leaf);
}

void OrderTree::erase(Entry& leaf) noexcept {
  if (&leaf == root_) return clear();
  grow_by(leaf, Extent{} - leaf.extent);
  Branch* branch = leaf.up;
  branch->take(branch->index_of(leaf));
  while (branch->count == 0) {
    if (branch == root_) return clear();
    const std::unique_ptr<Branch> emptied(branch);
    branch = branch->up;
    branch->take(branch->index_of(*emptied));
  }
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
  while (root_->height > 1 && root().count == 1) {
    const std::unique_ptr<Branch> old(&root());
    root_ = old->children[0];
    root_->up = nullptr;
  }
}

/// Splits every branch below the root that holds both `leaf` and the next one.
void OrderTree::cut_after(Entry* leaf) {
  if (leaf == nullptr) return;
  std::vector<std::unique_ptr<Branch>> spares(root_->height - 1U);
  for (auto& spare : spares) spare = std::make_unique<Branch>();
  for (Entry* at = leaf; at->up != root_; at = at->up) {
    Branch& branch = *at->up;
    const std::size_t tail = branch.index_of(*at) + 1;
    if (tail == branch.count) continue;
    Branch& right = *spares[branch.height - 1U].release();
    branch.give_tail(tail, right);
    branch.up->put(branch.up->index_of(branch) + 1, right);
  }
}

std::size_t OrderTree::root_index_after(const Entry* leaf) const noexcept {
  if (leaf == nullptr) return 0;
  const Entry* at = leaf;
  while (at->up != root_) at = at->up;
  return root().index_of(*at) + 1;
}

void OrderTree::move(Entry& from, Entry& to, Entry* after) {
  Entry* const before = neighbour(from, Side::left);
  if (after == before || after == &to) return;
  // After three cuts the leaves to move fill whole children of the root, which change places.
  const std::array seams{before, &to, after};
  if (root().count + seams.size() > capacity) grow();
  std::array<Entry*, 2 * seams.size()> beside_seams{};
  for (std::size_t i = 0; i < seams.size(); ++i) {
    beside_seams[2 * i] = seams[i];
    beside_seams[(2 * i) + 1] = seams[i] != nullptr ? neighbour(*seams[i], Side::right) : nullptr;
    cut_after(seams[i]);
  }
  std::array bounds{root_index_after(before), root_index_after(&to), root_index_after(after)};
  std::ranges::sort(bounds);
  Entry** const children = root().children.data();
  std::rotate(children + bounds[0], children + bounds[1], children + bounds[2]);
  make_stale(*root_);
  for (const Entry* leaf : beside_seams) {
    if (leaf != nullptr) mend(leaf->up);
  }
}

}  // namespace aunar::detail
