#pragma once

#include <map>
#include <set>
#include <span>

#include "document/indexes/greatest.hpp"
#include "document/state/tree_node.hpp"

namespace aunar::detail {

class State;

/// Which node of a tree stands under which. That is a function of the facts, with no log:
///
/// 1. Each node tries its choices in order. In a cycle, of the moved nodes that have given way least, the one with the
///    newest move gives way. On a path that ends at a removed node, the moved node nearest that end does. The order in
///    which this is done makes no difference, as with the cycles of Wilson's algorithm for spanning trees.
/// 2. While the tree nests past the limit, a node on the first of its longest paths gives way, chosen as in a cycle.
///
/// A change looks again only at its own nodes, in O(depth + log n) each, and at those that have given way if it bears
/// on why they did.
class Tree {
 public:
  explicit Tree(Places& list) noexcept : list_(list) {}

  [[nodiscard]] const Siblings& top() const noexcept { return top_; }
  /// Null if there is no such element, shown or not.
  [[nodiscard]] TreeNode* find(Dot id) const noexcept;
  /// The nodes that do not stand at their first choice, by id.
  [[nodiscard]] const std::map<Dot, TreeNode*>& set_aside() const noexcept { return set_aside_; }
  [[nodiscard]] std::uint64_t next_rank() const noexcept;
  /// Whether `node` with all its descendants would be within the limit of nesting under `parent`, which may be null.
  [[nodiscard]] bool fits(const TreeNode& node, const TreeNode* parent) const noexcept;
  /// False only if every node that shows is in view.
  [[nodiscard]] bool may_hide_nodes() const noexcept { return removed_.size() + not_maps_ > 0; }
  /// Calls `visit(id)` for each node that has given way, and would stand at one of these places if it were here.
  template <class Visit>
  void each_waiting_for(DotRange places, const Visit& visit) const {
    for (auto one = old_places_.lower_bound({places.first, {}}); one != old_places_.end() && one->first < places.end();
         ++one)
      visit(one->second);
  }

  /// Counts something in a node's own content that nests so many levels, the node's map included. Only adding can fail.
  void count_height(Dot id, std::size_t height, bool adds);
  /// After changes to these elements or places. If it throws, the next call starts afresh.
  void settle(State& state, std::span<const std::pair<Places*, Dot>> changed);

 private:
  using Fate = TreeNode::Fate;
  using Nodes = SmallVector<TreeNode*, 4>;

  [[nodiscard]] std::size_t room() const noexcept { return max_nesting - list_.node.depth() - 1; }
  [[nodiscard]] std::size_t own_height(const TreeNode& node) const noexcept;
  void forget_decisions() noexcept;
  void start_afresh(Nodes& loose);
  void read(TreeNode& node, Nodes& loose);
  void give_way(TreeNode& node, Nodes& loose);
  [[nodiscard]] bool is_plain_move(const Nodes& loose) const noexcept;
  void resolve(State& state, Nodes& loose);
  void follow(TreeNode& start, Nodes& loose, Nodes& waiting);
  void break_cycle(const TreeNode& first, Nodes& loose);
  void hide_path(Nodes& loose, Nodes& waiting);
  [[nodiscard]] static TreeNode* next_to_give_way(std::span<TreeNode* const> nodes) noexcept;
  void cut_to_fit(State& state, const Siblings& nodes);
  void link(State& state, TreeNode& node);
  void insert(TreeNode& node, Siblings& siblings) const noexcept;
  void unlink(TreeNode& node) noexcept;
  void update_height(TreeNode* node) noexcept;
  void tell_outer_tree(State& state);

  Places& list_;
  Siblings top_;
  /// The removed nodes that others are still under.
  Siblings removed_;
  std::map<Dot, TreeNode*> set_aside_;
  /// The removed and hidden nodes that others gave way for, which may be absent. The nodes of a cycle know it
  /// themselves.
  std::set<Dot> deciding_;
  /// Each place that a node has gone back to, and that node.
  std::set<std::pair<Dot, Dot>> old_places_;
  /// Of the nodes that show, and were moved.
  Greatest ranks_;
  /// How many things in each node have each height.
  std::map<std::pair<Dot, std::size_t>, std::size_t> heights_;
  /// What this tree is counted as in the node that it is in, if any.
  std::size_t height_outside_ = 0;
  std::vector<TreeNode*> path_;
  /// How many nodes show and are no maps.
  std::size_t not_maps_ = 0;
  std::uint64_t round_ = 0;
  /// It goes up whenever no node has given way, so that none has had a part in that.
  std::uint64_t era_ = 1;
  std::uint64_t reorderings_ = 0;
  bool too_deep_ = false;
  bool is_sound_ = true;
};

/// The nodes that a tree's list, or a node's `children`, reads as. Null for any other list.
[[nodiscard]] inline const Siblings* siblings_in(const Node& list) noexcept {
  if (list.role() == Role::children) return &TreeNode::of(*list.parent()).below();
  return list.kind() == StepKind::list && list.places().tree ? &list.places().tree->top() : nullptr;
}
/// For either of those: the list that holds all the nodes, and the node that these are under, or null.
[[nodiscard]] inline Node& whole_list(const Node& list) noexcept {
  return list.role() == Role::children ? *list.parent()->parent() : const_cast<Node&>(list);
}
[[nodiscard]] inline TreeNode* owner_of(const Node& list) noexcept {
  return list.role() == Role::children ? &TreeNode::of(*list.parent()) : nullptr;
}
[[nodiscard]] inline Dot id_of(const TreeNode* node) noexcept { return node != nullptr ? node->id() : Dot{}; }
[[nodiscard]] inline bool has_children(const Node& slot) noexcept {
  return slot.role() == Role::tree_node && TreeNode::of(slot).below().size() > 0;
}
/// The nearest node of a tree that `node` is or lies in. There is one if `node.is_in_tree()`.
[[nodiscard]] TreeNode& tree_node_around(const Node& node) noexcept;

}  // namespace aunar::detail
