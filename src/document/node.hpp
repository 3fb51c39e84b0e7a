#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "document/fact.hpp"
#include "sequence/sequence.hpp"

namespace aunar::detail {

class Node;

/// The sequence of a list or text, and what it takes to find where a list's elements stand.
struct Places : Sequence {
  Places(RunIndex& index, Node& owner, bool is_text) noexcept : Sequence(index, is_text), node(owner) {}
  [[nodiscard]] static Places& of(const Run& run) noexcept { return static_cast<Places&>(*run.sequence); }

  Node& node;
  /// Each live place that an element was moved to, as the element and the place.
  std::set<std::pair<Dot, Dot>> moves;
  /// The elements that show and have no place here. They stand last.
  std::set<Dot> placeless;
};

/// Nodes by their step, in no order. Most maps are small, so a few are searched without a table.
class NodeSet {
 public:
  [[nodiscard]] Node* find(const Step& step) const noexcept;
  [[nodiscard]] std::size_t size() const noexcept { return many_ ? many_->size() : few_.size(); }
  void insert(Node* node);
  void erase(Node* node) noexcept;

  /// Whether `test(node)` holds for any. It must not change this set.
  template <class Test>
  [[nodiscard]] bool any(Test&& test) const {
    const auto holds = [&](Node* node) { return test(*node); };
    return many_ ? std::any_of(many_->begin(), many_->end(), holds) : std::any_of(few_.begin(), few_.end(), holds);
  }

 private:
  struct ByStep {
    using is_transparent = void;
    std::size_t operator()(const Node* node) const noexcept;
    std::size_t operator()(const Step& step) const noexcept;
    bool operator()(const Node* left, const Node* right) const noexcept { return left == right; }
    bool operator()(const Step& step, const Node* node) const noexcept;
  };

  std::vector<Node*> few_;
  std::unique_ptr<boost::unordered_flat_set<Node*, ByStep, ByStep>> many_;
};

/// A location in a state, with its facts and the locations that follow it. Only `State` changes one.
/// The common node, a key with one short value, is a single small allocation.
class Node {
 public:
  Node(Node* parent, Step step) noexcept;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] Node* parent() const noexcept { return parent_; }
  [[nodiscard]] const Step& step() const noexcept { return step_; }
  [[nodiscard]] StepKind kind() const noexcept { return kind_of(step_); }
  /// The maps, lists and sets around it.
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }
  /// Whether it is `ancestor` or lies under it.
  [[nodiscard]] bool within(const Node& ancestor) const noexcept;

  /// In order of dot.
  [[nodiscard]] std::span<const Fact> facts() const noexcept {
    if (const Rare* const rare = this->rare(); rare != nullptr && !rare->facts.empty()) return rare->facts;
    return {&only_fact_, only_fact_.dot ? 1U : 0U};
  }
  [[nodiscard]] const Fact* find_fact(Dot dot) const noexcept;
  /// Of a slot: whether it holds a value or a marker.
  [[nodiscard]] bool shows() const noexcept;
  [[nodiscard]] bool has_marker(const Marker& marker) const;

  /// The child after any step.
  [[nodiscard]] Node* find(const Step& step) const noexcept;
  /// A slot's keys, a set's members or a list's elements.
  [[nodiscard]] const NodeSet& entries() const noexcept { return branch_ ? branch_->entries : no_nodes(); }
  /// A slot's containers, but for its map.
  [[nodiscard]] const NodeSet& containers() const noexcept {
    return rare() != nullptr ? rare()->containers : no_nodes();
  }
  /// Entries and containers, in order of step.
  [[nodiscard]] std::vector<Node*> sorted_children() const;
  /// Of a list or text.
  [[nodiscard]] Places& places() const noexcept { return *rare()->places; }
  [[nodiscard]] bool has_places() const noexcept { return kind() == StepKind::list || kind() == StepKind::text; }
  /// Whether a conflict may be open here, as of the last commit.
  [[nodiscard]] bool is_suspect() const noexcept { return suspect_; }

 private:
  friend class State;
  friend class NodeSet;

  struct Rare {
    std::vector<Fact> facts;
    NodeSet containers;
    std::unique_ptr<Places> places;
  };
  struct Branch {
    NodeSet entries;
    std::unique_ptr<Rare> rare;
  };

  [[nodiscard]] static const NodeSet& no_nodes() noexcept;
  [[nodiscard]] Rare* rare() const noexcept { return branch_ ? branch_->rare.get() : nullptr; }
  [[nodiscard]] bool empty() const noexcept;
  Branch& make_branch();
  Rare& make_rare();
  Node& add_child(Step step, RunIndex& runs);
  void erase_child(Node& child) noexcept;
  /// Once this has returned, `add_fact` cannot fail.
  void reserve_fact();
  void add_fact(Fact fact) noexcept;
  Fact take_fact(Dot dot) noexcept;

  Node* parent_;
  Step step_;
  Fact only_fact_;
  std::unique_ptr<Branch> branch_;
  std::uint32_t hash_;
  std::uint16_t depth_;
  bool touched_ = false;
  bool suspect_ = false;
};

/// From the root.
[[nodiscard]] std::vector<Step> steps_to(const Node& node);

/// Calls `visit(node)` for each, which must not add to the set or take from it.
template <class Visit>
void each(const NodeSet& nodes, Visit&& visit) {
  std::ignore = nodes.any([&](Node& node) {
    visit(node);
    return false;
  });
}

}  // namespace aunar::detail
