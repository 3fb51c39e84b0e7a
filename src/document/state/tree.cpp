// Decides which parent each node of a `Tree` gets. tree_links.cpp keeps the result.

#include "document/state/tree.hpp"

#include <algorithm>
#include <tuple>

#include "document/state/state.hpp"

namespace aunar::detail {
namespace {

// In a longer cycle, all the moved nodes give way at once. So no facts can make the work grow faster than they do.
constexpr std::size_t longest_cycle_broken_once = max_nesting;
constexpr std::size_t most_ancestors = max_nesting / TreeNode::levels_taken;

bool is_surely_too_deep(const TreeNode* parent) noexcept {
  std::size_t ancestors = 0;
  for (; parent != nullptr && ancestors <= most_ancestors; parent = parent->above()) ++ancestors;
  return parent != nullptr;
}

}  // namespace

void Tree::settle(State& state, std::span<const std::pair<Places*, Dot>> changed) {
  Nodes loose;
  if (!std::exchange(is_sound_, false) || reorderings_ != list_.reorderings()) {
    start_afresh(loose);
  } else {
    const auto decides = [&](const std::pair<Places*, Dot>& one) {
      const TreeNode* const node = find(one.second);
      return (node != nullptr && node->decided_in_ == era_) || deciding_.contains(one.second);
    };
    if (!set_aside_.empty() && (too_deep_ || std::ranges::any_of(changed, decides))) {
      forget_decisions();
      while (!set_aside_.empty()) read(*set_aside_.begin()->second, loose);
    }
    for (const auto& [list, id] : changed) {
      if (TreeNode* const node = find(id)) read(*node, loose);
    }
  }
  resolve(state, loose);
  while (std::max(top_.height(), removed_.height()) > room())
    cut_to_fit(state, top_.height() > room() ? top_ : removed_);
  if (set_aside_.empty()) forget_decisions();
  tell_outer_tree(state);
  is_sound_ = true;
}

void Tree::forget_decisions() noexcept {
  too_deep_ = false;
  deciding_.clear();
  old_places_.clear();
  ++era_;
}

void Tree::start_afresh(Nodes& loose) {
  reorderings_ = list_.reorderings();
  forget_decisions();
  top_ = removed_ = {};
  set_aside_.clear();
  ranks_ = {};
  not_maps_ = 0;
  each(list_.node.entries(), [](Node& element) {
    TreeNode& node = TreeNode::of(element);
    node.among_ = nullptr;
    node.below_ = {};
    node.rank_ = 0;
    node.is_other_ = false;
  });
  list_.node.entries().each_in_order([&](Node& element) { read(TreeNode::of(element), loose); });
}

/// Takes a node from where it is, and starts it on its first choice.
void Tree::read(TreeNode& node, Nodes& loose) {
  loose.push_back(&node);
  unlink(node);
  if (node.gave_way_ > 0) set_aside_.erase(node.id());
  node.gave_way_ = 0;
  node.is_map_ = node.has_marker({Tag::map});
  const bool is_other = !node.is_map_ && node.shows();
  not_maps_ = not_maps_ - (std::exchange(node.is_other_, is_other) ? 1 : 0) + (is_other ? 1 : 0);
  const Choices choices(node);
  const std::uint64_t rank = node.shows() ? choices.rank : 0;
  if (rank != node.rank_) {
    if (rank > 0) ranks_.add(rank);
    if (const std::uint64_t old = std::exchange(node.rank_, rank); old > 0) ranks_.remove(old);
  }
  node.is_fresh_ |= std::exchange(node.fact_, choices.fact) != choices.fact;
  node.has_rivals_ = choices.placed > 1;
  node.choice_ = choices.all.front();
}

void Tree::give_way(TreeNode& node, Nodes& loose) {
  loose.push_back(&node);
  unlink(node);
  set_aside_.emplace(node.id(), &node);
  const Choices choices(node);
  node.choice_ = choices.all[++node.gave_way_];
  if (node.choice_.place) old_places_.emplace(node.choice_.place, node.id());
  if (!node.choice_.place || list_.find(node.choice_.place) == nullptr) node.choice_.place = choices.all.front().place;
}

/// Whether one node alone is loose, and can surely keep its first choice. That takes no walk to the top.
bool Tree::is_plain_move(const Nodes& loose) const noexcept {
  if (loose.size() != 1 || may_hide_nodes() || too_deep_ || !loose[0]->is_map_) return false;
  const TreeNode* const parent = find(loose[0]->choice_.parent);
  return parent != nullptr && parent->is_map_ && !parent->descends_from(*loose[0]);
}

/// Finds each loose node a choice that it can keep, and puts it there.
void Tree::resolve(State& state, Nodes& loose) {
  if (is_plain_move(loose)) return link(state, *loose[0]);
  ++round_;
  Nodes waiting;
  for (std::size_t next = 0; next < loose.size(); ++next) {
    TreeNode& node = *loose[next];
    if (!node.is_map_) node.below_.each([&](TreeNode& child) { waiting.push_back(&child); });
    if (node.shows()) waiting.push_back(&node);
    while (!waiting.empty()) {
      TreeNode& start = *waiting.back();
      waiting.pop_back();
      follow(start, loose, waiting);
    }
  }
  for (TreeNode* const node : loose) link(state, *node);
}

/// Goes up from a node until its fate is known. The children of nodes that turn out hidden are added to `waiting`.
void Tree::follow(TreeNode& start, Nodes& loose, Nodes& waiting) {
  if (start.round_ == round_) return;
  path_.clear();
  for (TreeNode* next = &start;;) {
    if (next != nullptr) {
      path_.push_back(next);
      std::tie(next->round_, next->fate_) = std::pair(round_, Fate::on_path);
    }
    if (path_.empty()) return;
    const TreeNode& last = *path_.back();
    if (!last.choice_.parent) break;
    next = last.among_ != nullptr ? last.above_ : find(last.choice_.parent);
    const bool is_known = next != nullptr && next->round_ == round_;
    if (next == nullptr || !next->is_map_ || (is_known && next->fate_ == Fate::hidden)) {
      hide_path(loose, waiting);
      next = nullptr;
    } else if (is_known && next->fate_ == Fate::on_path) {
      break_cycle(*std::exchange(next, nullptr), loose);
    } else if (is_known) {
      break;
    }
  }
  for (TreeNode* const node : path_) node->fate_ = Fate::in_view;
}

/// The path leads to no parent that shows. Inserted nodes stay there, and the first that was moved gives way.
void Tree::hide_path(Nodes& loose, Nodes& waiting) {
  for (; !path_.empty(); path_.pop_back()) {
    TreeNode& node = *path_.back();
    deciding_.insert(node.choice_.parent);
    if (node.rank_ > 0) return give_way(node, loose);
    node.fate_ = Fate::hidden;
    node.below_.each([&](TreeNode& child) { waiting.push_back(&child); });
  }
}

/// The path has come back to `first`. It is cut after the first node that gives way.
void Tree::break_cycle(const TreeNode& first, Nodes& loose) {
  const std::span cycle(std::prev(std::find(path_.rbegin(), path_.rend(), &first).base()), path_.end());
  TreeNode* const chosen = next_to_give_way(cycle);
  const auto gives_way = [&](const TreeNode* node) {
    return node == chosen || (cycle.size() > longest_cycle_broken_once && node->rank_ > 0);
  };
  for (TreeNode* const node : cycle) {
    node->decided_in_ = era_;
    if (gives_way(node)) give_way(*node, loose);
  }
  for (const TreeNode* const last = *std::ranges::find_if(cycle, gives_way); path_.back() != last; path_.pop_back())
    path_.back()->round_ = 0;
}

TreeNode* Tree::next_to_give_way(std::span<TreeNode* const> nodes) noexcept {
  return std::ranges::max(nodes, {}, [](const TreeNode* node) {
    return std::tuple(node->rank_ > 0, -node->gave_way_, node->rank_, node->id());
  });
}

/// Shortens the first of the longest paths from these nodes.
void Tree::cut_to_fit(State& state, const Siblings& nodes) {
  too_deep_ = true;
  path_.clear();
  for (TreeNode* node = &nodes.highest(); (path_.size() * TreeNode::levels_taken) + own_height(*node) <= room();)
    path_.push_back(node = &node->below_.highest());
  // Where nobody moved anything, what fits stays.
  TreeNode* const newest = next_to_give_way(path_);
  TreeNode& node = newest->rank_ > 0 ? *newest : *path_.back();
  Nodes loose;
  do give_way(node, loose);
  while (is_surely_too_deep(find(node.choice_.parent)));
  resolve(state, loose);
}

}  // namespace aunar::detail
