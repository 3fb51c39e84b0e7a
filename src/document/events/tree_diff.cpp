#include "document/events/tree_diff.hpp"

#include <algorithm>
#include <unordered_set>

#include "document/events/tallies.hpp"
#include "document/json/spelling.hpp"
#include "document/read/render.hpp"

namespace aunar::detail {
namespace {

/// Plays the change from the old tree to the new: arrivals from the top down, so that no move makes a cycle, and then
/// removals. The tree on the way is the new one, corrected by the nodes that have yet to come or go.
class TreePlayer {
 public:
  using Positions = std::unordered_map<const TreeNode*, NodePosition>;

  TreePlayer(const Node& list, const std::string& path, const Positions& before, Syntax syntax) noexcept
      : places_(whole_list(list).places()), owner_(owner_of(list)), path_(path), before_(before), syntax_(syntax) {}

  std::optional<TreeDiff> play() && {
    std::vector<const TreeNode*> nodes;
    for (const auto& [node, position] : before_) nodes.push_back(node);
    std::ranges::sort(nodes, {}, &TreeNode::id);
    for (const TreeNode* const node : nodes) plan(*node);
    if (is_hidden_) return std::nullopt;
    count_stops();
    std::ranges::stable_sort(arriving_, {}, &std::pair<std::size_t, const TreeNode*>::first);
    for (const auto& [depth, node] : arriving_) waiting_.contains(node) ? move(*node) : insert(*node);
    std::erase_if(going_, [&](const TreeNode* node) { return goes_with_another(*node); });
    for (const TreeNode* const node : going_) {
      diff_.edits.push_back({.kind = EditKind::remove, .path = path_to(*node)});
      depart(*node);
    }
    for (TreeDiff::Paths* const paths : {&diff_.inserted, &diff_.stayed}) {
      for (auto& [path, node] : *paths) path = path_to(*node);
      std::ranges::sort(*paths);
    }
    return std::move(diff_);
  }

 private:
  /// The seats under one parent where the tree on the way may differ from the new one, and by how much.
  struct Stops {
    std::vector<std::pair<Seat, int>> seats;
    Tallies corrections;
  };

  [[nodiscard]] NodePosition position(const TreeNode& node, bool before) const {
    const auto found = before ? before_.find(&node) : before_.end();
    return found != before_.end() ? found->second : NodePosition::of(node);
  }

  /// How many nodes down from the array it shows, or 0 if it does not show there.
  std::size_t depth_of(const TreeNode& node, bool before) {
    NodePosition at = position(node, before);
    if (!at.shows) return 0;
    std::size_t depth = 1;
    bool is_plain = true;
    for (; at.above != owner_; ++depth) {
      if (at.above == nullptr) return 0;
      at = position(*at.above, before);
      if (!at.is_map) return 0;
      is_plain = is_plain && at.is_plain_map;
    }
    is_hidden_ = is_hidden_ || !is_plain;
    return depth;
  }

  [[nodiscard]] bool was_here(const TreeNode* node) {
    return node == owner_ || (node != nullptr && depth_of(*node, true) > 0);
  }

  void plan(const TreeNode& node) {
    const NodePosition& was = before_.at(&node);
    const NodePosition now = NodePosition::of(node);
    const bool showed = depth_of(node, true) > 0;
    const std::size_t depth = depth_of(node, false);
    if (showed && depth > 0) {
      is_hidden_ = is_hidden_ || (was.is_map && !now.is_plain_map) || (now.is_map && !was.is_plain_map);
      diff_.stayed.emplace_back("", &node);
    }
    if (was.shows == now.shows && was.above == now.above && was.seat == now.seat) return;
    if (showed) {
      stops_[was.above].seats.emplace_back(was.seat, 1);
      waiting_.insert(&node);
      if (depth == 0) going_.push_back(&node);
    }
    // A new node under a new one comes with it.
    if (!now.shows || (!(showed && depth > 0) && !was_here(now.above))) return;
    stops_[now.above].seats.emplace_back(now.seat, -1);
    if (depth > 0) arriving_.emplace_back(depth, &node);
  }

  void count_stops() {
    for (auto& [parent, stops] : stops_) {
      std::ranges::sort(stops.seats, [&](const auto& one, const auto& other) {
        return seat_precedes(places_, one.first, other.first);
      });
      stops.corrections = Tallies(stops.seats.size());
      for (std::size_t i = 0; i < stops.seats.size(); ++i) stops.corrections.add(i, stops.seats[i].second);
    }
  }

  [[nodiscard]] std::size_t stops_before(const Stops& stops, const Seat& seat) const {
    const auto precedes = [&](const auto& stop) { return seat_precedes(places_, stop.first, seat); };
    return static_cast<std::size_t>(std::ranges::partition_point(stops.seats, precedes) - stops.seats.begin());
  }

  void correct(const TreeNode* parent, const Seat& seat, int amount) {
    Stops& stops = stops_.at(parent);
    stops.corrections.add(stops_before(stops, seat), amount);
  }

  void depart(const TreeNode& node) {
    correct(before_.at(&node).above, before_.at(&node).seat, -1);
    waiting_.erase(&node);
  }

  [[nodiscard]] const TreeNode* parent_on_the_way(const TreeNode& node) const {
    return waiting_.contains(&node) ? before_.at(&node).above : node.above();
  }

  [[nodiscard]] std::string path_to(const TreeNode& node) const {
    const TreeNode* const parent = parent_on_the_way(node);
    const bool waits = waiting_.contains(&node);
    const Seat& seat = waits ? before_.at(&node).seat : node.seat();
    std::size_t index =
        !waits ? node.index() : (parent != nullptr ? parent->below() : places_.tree->top()).before(seat);
    if (const auto stops = stops_.find(parent); stops != stops_.end())
      index += stops->second.corrections.before(stops_before(stops->second, seat));
    std::string path = parent == owner_ ? path_ : path_to(*parent) + '/' + children_key;
    append_token(path, std::to_string(index));
    return path;
  }

  void move(const TreeNode& node) {
    Edit edit{.kind = EditKind::move, .from = path_to(node)};
    depart(node);
    correct(node.above(), node.seat(), 1);
    edit.path = path_to(node);
    // RFC 6902 takes a move under the next sibling for a move into itself. So the two change places first.
    if (edit.path.starts_with(edit.from + '/')) {
      const std::size_t slash = edit.from.rfind('/') + 1;
      const std::string next = edit.from.substr(0, slash) + std::to_string(*parse_index(edit.from.substr(slash)) + 1);
      diff_.edits.push_back({.kind = EditKind::move, .path = next, .from = std::exchange(edit.from, next)});
    }
    if (edit.path != edit.from) diff_.edits.push_back(std::move(edit));
  }

  void insert(const TreeNode& node) {
    correct(node.above(), node.seat(), 1);
    diff_.edits.push_back({.kind = EditKind::insert, .path = path_to(node), .value = render_new(node)});
    diff_.inserted.emplace_back("", &node);
  }

  /// Without the nodes that were here already, which go on to move there.
  Json render_new(const TreeNode& node) {
    if (!NodePosition::of(node).is_plain_map) return render(node, {syntax_});
    Json::object_t object;
    for (const Node* const slot : slots_of(*primary(node, Tag::map))) {
      if (slot != &node.children()) object.emplace(spell_key(key_of(*slot), syntax_), render(*slot, {syntax_}));
    }
    Json::array_t children;
    node.below().each([&](const TreeNode& child) {
      if (!waiting_.contains(&child)) children.push_back(render_new(child));
    });
    object.emplace(children_key, std::move(children));
    return object;
  }

  [[nodiscard]] bool goes_with_another(const TreeNode& node) const {
    const TreeNode* above = parent_on_the_way(node);
    while (above != owner_ && !waiting_.contains(above)) above = above->above();
    return above != owner_;
  }

  const Places& places_;
  const TreeNode* owner_;
  const std::string& path_;
  const Positions& before_;
  Syntax syntax_;
  TreeDiff diff_;
  std::unordered_map<const TreeNode*, Stops> stops_;
  /// The nodes that are still where they were, and will not stay.
  std::unordered_set<const TreeNode*> waiting_;
  std::vector<std::pair<std::size_t, const TreeNode*>> arriving_;
  std::vector<const TreeNode*> going_;
  bool is_hidden_ = false;
};

}  // namespace

NodePosition NodePosition::of(const TreeNode& node) {
  const auto is_other = [](const Fact& fact) { return fact.tag() != Tag::map && fact.tag() != Tag::extension; };
  return {node.shows(),
          node.is_map(),
          node.is_map() && std::ranges::none_of(node.facts(), is_other),
          node.above(),
          {node.seat().place, node.id()}};
}

std::optional<TreeDiff> TreeDiff::of(const Node& list, const std::string& path,
                                     const std::unordered_map<const TreeNode*, NodePosition>& before, Syntax syntax) {
  return TreePlayer(list, path, before, syntax).play();
}

}  // namespace aunar::detail
