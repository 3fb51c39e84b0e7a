#pragma once

#include <memory>
#include <span>
#include <vector>

#include "document/facts/fact.hpp"
#include "document/indexes/fact_list.hpp"
#include "document/state/node_pool.hpp"
#include "document/state/node_set.hpp"
#include "document/state/places.hpp"

namespace aunar::detail {

/// What a node is to a tree: see tree_node.hpp.
enum class Role : std::uint8_t { none, tree_node, children };

/// A location in a state, with its facts and the locations that follow it. Only `State` and its loader change one.
/// The common node, a key with one short value, takes 64 bytes of its state's pool, and so does a map with one key.
class Node {
 public:
  Node(Node* parent, Step step) noexcept;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] Node* parent() const noexcept { return std::bit_cast<Node*>(link_ & ~flag_mask); }
  [[nodiscard]] const Step& step() const noexcept { return step_; }
  [[nodiscard]] StepKind kind() const noexcept { return kind_of(step_); }
  [[nodiscard]] Role role() const noexcept {
    return (link_ & role_mask) == in_tree ? Role::none : static_cast<Role>(link_ & role_mask);
  }
  /// Whether it is a node of a tree, or lies in one.
  [[nodiscard]] bool is_in_tree() const noexcept { return (link_ & role_mask) != 0; }
  /// The maps, lists and sets around it, as if all the nodes of a tree were at its top. O(that).
  [[nodiscard]] std::size_t depth() const noexcept;
  /// What it reads as being in: its parent, but for a node of a tree that is among another's children.
  [[nodiscard]] Node* around() const noexcept;
  /// Whether it is `ancestor`, or reads as lying under it.
  [[nodiscard]] bool within(const Node& ancestor) const noexcept;

  /// In order of dot.
  [[nodiscard]] FactView facts() const noexcept {
    if (const FactList* const list = fact_list()) return list->view();
    return {&only_fact_, only_fact_.dot ? 1U : 0U};
  }
  [[nodiscard]] const Fact* find_fact(Dot dot) const noexcept {
    const Fact* const fact = fact_before(dot + 1);
    return fact != nullptr && fact->dot == dot ? fact : nullptr;
  }
  /// The fact with the greatest dot that is less than `dot`, or null. O(log n).
  [[nodiscard]] const Fact* fact_before(Dot dot) const noexcept {
    if (const FactList* const list = fact_list()) return list->before(dot);
    return only_fact_.dot && only_fact_.dot < dot ? &only_fact_ : nullptr;
  }
  [[nodiscard]] const Fact* last_fact() const noexcept { return fact_before({~Writer{0}, counter_limit}); }
  /// Of a slot: whether it holds a value or a marker.
  [[nodiscard]] bool shows() const noexcept;
  [[nodiscard]] bool has_marker(const Marker& marker) const {
    return (marker.tag == Tag::map && only_fact_.tag() == Tag::map) || finds_marker(marker);
  }

  /// The child after any step.
  [[nodiscard]] Node* find(const Step& step) const noexcept;
  /// A slot's keys, a set's members or a list's elements.
  [[nodiscard]] const NodeSet& entries() const noexcept { return rare() != nullptr ? rare()->entries : entries_; }
  /// A slot's containers, but for its map.
  [[nodiscard]] const NodeSet& containers() const noexcept {
    return rare() != nullptr ? rare()->containers : no_nodes();
  }
  /// Whether it has no child, and has never had more than one fact.
  [[nodiscard]] bool is_plain() const noexcept { return entries_.empty(); }
  /// Of a list or text.
  [[nodiscard]] Places& places() const noexcept { return *rare()->places; }
  [[nodiscard]] bool has_places() const noexcept { return kind() == StepKind::list || kind() == StepKind::text; }
  /// Whether a conflict may be open here, as of the last commit.
  [[nodiscard]] bool is_suspect() const noexcept { return rare() != nullptr && rare()->suspect; }

 private:
  friend class State;
  friend class Loader;
  friend class TreeNode;

  /// What few nodes need. Once a node has this, its entries are here too.
  struct Rare {
    NodeSet entries;
    NodeSet containers;
    FactList facts;
    std::unique_ptr<Places> places;
    bool suspect = false;
  };

  // The low bits of `link_`. The first two hold a `Role`, or say that the node has none and lies in a tree.
  static constexpr std::uintptr_t role_mask = 3;
  static constexpr std::uintptr_t in_tree = 3;
  static constexpr std::uintptr_t touched_flag = 4;
  static constexpr std::uintptr_t flag_mask = 7;

  void set_role(Role role) noexcept { link_ = (link_ & ~role_mask) | static_cast<std::uintptr_t>(role); }
  [[nodiscard]] bool is_touched() const noexcept { return (link_ & touched_flag) != 0; }
  void set_touched(bool touched) noexcept { link_ = (link_ & ~touched_flag) | (touched ? touched_flag : 0); }

  [[nodiscard]] static const NodeSet& no_nodes() noexcept;
  [[nodiscard]] Rare* rare() const noexcept {
    return entries_.form() == NodeSet::Form::other ? entries_.target<Rare>() : nullptr;
  }
  /// Null if `only_fact_` has what there is.
  [[nodiscard]] const FactList* fact_list() const noexcept {
    const Rare* const rare = this->rare();
    return rare != nullptr && !rare->facts.empty() ? &rare->facts : nullptr;
  }
  [[nodiscard]] bool finds_marker(const Marker& marker) const;
  [[nodiscard]] bool empty() const noexcept;
  Rare& make_rare();
  /// Where a child after this kind of step belongs.
  NodeSet& home_for(StepKind kind) {
    return is_container(kind) ? make_rare().containers : const_cast<NodeSet&>(entries());
  }
  /// Makes a child, and has `put` add it to its home.
  Node& add_child(Step step, void (NodeSet::*put)(Node*), NodePool& pool, RunIndex& runs);
  void erase_child(Node& child, NodePool& pool) noexcept;
  /// With no pool, its room is left until the pool goes.
  void destroy(NodePool* pool) noexcept;
  /// Once this has returned, `add_fact` cannot fail.
  void reserve_fact(Dot dot);
  void add_fact(Fact fact) noexcept;
  Fact take_fact(Dot dot) noexcept;

  /// The parent's address, and flags.
  std::uintptr_t link_;
  /// Or the way to `Rare`.
  NodeSet entries_;
  Step step_;
  Fact only_fact_;
};

/// From the root.
[[nodiscard]] std::vector<Step> steps_to(const Node& node);
/// The inverse, or null.
[[nodiscard]] Node* find_node(Node& root, std::span<const Step> steps) noexcept;

}  // namespace aunar::detail
