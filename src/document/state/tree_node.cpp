#include "document/state/tree_node.hpp"

#include <algorithm>

#include "document/state/state.hpp"

namespace aunar::detail {
namespace {

// Of more concurrent moves than this, the rest are passed over, so that reading a node takes constant time.
constexpr std::size_t most_placements_read = 16;

/// The live place that this writer gave an element, or else where it stands in its list.
Dot place_by(const Places& list, Dot element, Writer writer) noexcept {
  const std::span<const Dot> moved = list.moves.of(element);
  const auto own = std::ranges::find(moved, writer, &Dot::writer);
  return own != moved.end() ? *own : standing_place(list, element);
}

}  // namespace

bool seat_precedes(const Places& list, const Seat& one, const Seat& other) noexcept {
  if (one.place == other.place) return one.id < other.id;
  if (!one.place || !other.place) return !other.place;
  const auto slice = [&](const Seat& seat) {
    return Slice{seat.run != nullptr ? seat.run : list.find(seat.place), {seat.place}};
  };
  return Sequence::precedes(slice(one), slice(other));
}

std::size_t Siblings::size() const noexcept { return root() != nullptr ? root()->count_ : 0; }
std::size_t Siblings::height() const noexcept { return root() != nullptr ? root()->greatest_height_ : 0; }

TreeNode& Siblings::at(std::size_t index) const noexcept {
  for (TreeNode* node = root();;) {
    const std::size_t left = node->down[0] != nullptr ? node->down[0]->count_ : 0;
    if (index == left) return *node;
    node = node->down[index < left ? 0 : 1];
    if (index > left) index -= left + 1;
  }
}

std::size_t Siblings::before(const Seat& seat) const noexcept {
  std::size_t count = 0;
  for (const TreeNode* node = root(); node != nullptr;) {
    const bool passes = seat_precedes(node->parent()->places(), node->seat_, seat);
    if (passes) count += node->count_ - (node->down[1] != nullptr ? node->down[1]->count_ : 0);
    node = node->down[passes ? 1 : 0];
  }
  return count;
}

TreeNode& Siblings::highest() const noexcept {
  for (TreeNode* node = root();;) {
    const bool is_left = node->down[0] != nullptr && node->down[0]->greatest_height_ == height();
    if (!is_left && node->height_ == height()) return *node;
    node = node->down[is_left ? 0 : 1];
  }
}

Choices::Choices(const Node& element) {
  const Places& list = element.parent()->places();
  const Dot id = dot_of(element.step());
  const auto choice_of = [&](Dot parent) { return std::ranges::find(all, parent, &Choice::parent); };
  std::optional<Placement> move;
  std::size_t read = 0;
  for (const Fact* one = element.last_fact(); one != nullptr && read < most_placements_read;
       one = element.fact_before(one->dot)) {
    const std::optional<Placement> placement = Placement::of(*one);
    if (!placement) continue;
    if (read++ == 0) fact = one->dot;
    if (!move && placement->rank > 0) move = placement;
    rank = std::max(rank, placement->rank);
    if (choice_of(placement->parent) == all.end())
      all.push_back({placement->parent, place_by(list, id, one->dot.writer)});
  }
  placed = all.size();
  const Dot standing = all.empty() ? standing_place(list, id) : all.front().place;
  if (move) {
    const auto tried = choice_of(move->from);
    all.push_back(tried != all.end() ? Choice(*tried) : Choice{move->from, move->from_place});
  }
  if (all.empty() || all.back().parent) all.push_back({{}, standing});
}

TreeNode::TreeNode(Node* list, Step step) noexcept
    : Node(list, std::move(step)),
      seat_{{}, dot_of(this->step())},
      children_(this, make_step(StepKind::key, children_key)) {
  set_role(Role::tree_node);
  children_.set_role(Role::children);
  children_.only_fact_ = {seat_.id, make_payload(Tag::list)};
}

bool TreeNode::is_in_view() const noexcept {
  const TreeNode* node = parent()->places().tree->may_hide_nodes() ? above_ : nullptr;
  while (node != nullptr && node->is_map_) node = node->above_;
  return is_live_ && node == nullptr;
}

bool TreeNode::descends_from(const TreeNode& other) const noexcept {
  // Heights grow on the way up, but where the limit on nesting has capped them.
  const TreeNode* node = this;
  while (node != nullptr && node != &other && node->height_ <= other.height_) node = node->above_;
  return node == &other;
}

std::size_t TreeNode::index() const noexcept {
  std::size_t index = down[0] != nullptr ? down[0]->count_ : 0;
  for (const TreeNode* node = this; node->up != nullptr; node = node->up) {
    if (node->up->down[1] == node) index += node->up->count_ - node->count_;
  }
  return index;
}

bool TreeNode::sum() noexcept {
  const std::pair before(std::exchange(count_, 1), std::exchange(greatest_height_, height_));
  for (const TreeNode* const side : down) {
    if (side == nullptr) continue;
    count_ += side->count_;
    greatest_height_ = std::max(greatest_height_, side->greatest_height_);
  }
  return before != std::pair(count_, greatest_height_);
}

}  // namespace aunar::detail
