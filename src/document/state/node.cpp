#include "document/state/node.hpp"

#include <algorithm>

#include "document/state/tree.hpp"

namespace aunar::detail {

Node::Node(Node* parent, Step step) noexcept
    : link_(std::bit_cast<std::uintptr_t>(parent) | (parent != nullptr && parent->is_in_tree() ? in_tree : 0)),
      step_(std::move(step)) {
  static_assert(alignof(Node) > flag_mask && sizeof(Node) <= 64);
}

Node::~Node() {
  if (is_plain()) return;
  each(entries(), [](Node& child) { child.destroy(nullptr); });
  each(containers(), [](Node& child) { child.destroy(nullptr); });
  delete rare();
}

void Node::destroy(NodePool* pool) noexcept {
  if (role() == Role::tree_node) return delete &TreeNode::of(*this);
  std::destroy_at(this);
  if (pool != nullptr) pool->give_back(this);
}

std::size_t Node::depth() const noexcept {
  std::size_t depth = 0;
  for (const Node* node = this; node->parent() != nullptr; node = node->parent()) {
    depth += is_container(node->kind()) ? 0 : 1;
  }
  return depth;
}

const NodeSet& Node::no_nodes() noexcept {
  static const NodeSet none;
  return none;
}

Node* Node::around() const noexcept {
  const TreeNode* const above = role() == Role::tree_node ? TreeNode::of(*this).above() : nullptr;
  return above != nullptr ? &above->children() : parent();
}

bool Node::within(const Node& ancestor) const noexcept {
  const Node* node = this;
  while (node != nullptr && node != &ancestor) node = node->around();
  return node != nullptr;
}

bool Node::shows() const noexcept {
  if (const FactList* const list = fact_list()) return list->any_shows();
  return only_fact_.dot && only_fact_.tag() != Tag::extension;
}

bool Node::finds_marker(const Marker& marker) const {
  for (const Fact& fact : facts().distinct()) {  // NOLINT(readability-use-anyofallof): that is then not inlined.
    if (fact.tag() == marker.tag && (marker.tag == Tag::map || Marker::of(fact) == marker)) return true;
  }
  return false;
}

Node* Node::find(const Step& step) const noexcept {
  return (is_container(kind_of(step)) ? containers() : entries()).find(step);
}

std::vector<Step> steps_to(const Node& node) {
  std::vector<Step> steps;
  for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) steps.push_back(at->step());
  std::ranges::reverse(steps);
  return steps;
}

Node* find_node(Node& root, std::span<const Step> steps) noexcept {
  Node* node = &root;
  for (const Step& step : steps) node = node != nullptr ? node->find(step) : nullptr;
  return node;
}

bool Node::empty() const noexcept {
  if (has_children(*this)) return false;
  if (is_plain()) return !only_fact_.dot;
  return facts().empty() && entries().size() + containers().size() == 0 && (!has_places() || places().empty());
}

Node::Rare& Node::make_rare() {
  if (rare() == nullptr) {
    auto made = std::make_unique<Rare>();
    made->entries.word_ = entries_.word_;
    entries_.point_to(made.release(), NodeSet::Form::other);
  }
  return *rare();
}

Node& Node::add_child(Step step, void (NodeSet::*put)(Node*), NodePool& pool, RunIndex& runs) {
  Node* const child = kind_of(step) == StepKind::element && places().tree ? new TreeNode(this, std::move(step))
                                                                          : new (pool.take())
                                                                                Node(this, std::move(step));
  try {
    if (child->has_places()) {
      child->make_rare().places = std::make_unique<Places>(runs, *child, child->kind() == StepKind::text);
    }
    (home_for(child->kind()).*put)(child);
  } catch (...) {
    child->destroy(&pool);
    throw;
  }
  return *child;
}

void Node::erase_child(Node& child, NodePool& pool) noexcept {
  home_for(child.kind()).erase(&child);
  child.destroy(&pool);
}

void Node::reserve_fact(Dot dot) {
  if (!facts().empty()) make_rare().facts.reserve(dot);
}

void Node::add_fact(Fact fact) noexcept {
  if (facts().empty()) {
    only_fact_ = std::move(fact);
    return;
  }
  if (only_fact_.dot) rare()->facts.add(std::exchange(only_fact_, {}));
  rare()->facts.add(std::move(fact));
}

Fact Node::take_fact(Dot dot) noexcept {
  return only_fact_.dot == dot ? std::exchange(only_fact_, {}) : rare()->facts.take(dot);
}

}  // namespace aunar::detail
