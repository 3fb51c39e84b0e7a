#include "document/state/node.hpp"

#include <algorithm>

#include "document/state/tree.hpp"

namespace aunar::detail {

Node::Node(Node* parent, Step step) noexcept
    : parent_(parent),
      step_(std::move(step)),
      depth_(parent == nullptr ? 0 : parent->depth_ + (is_container(kind()) ? 0 : 1)),
      in_tree_(parent != nullptr && parent->in_tree_) {}

Node::~Node() {
  if (!branch_) return;
  each(entries(), [](const Node& child) { delete &child; });
  each(containers(), [](const Node& child) { delete &child; });
}

void Node::operator delete(Node* node, std::destroying_delete_t /*tag*/) noexcept {
  node->role_ == Role::tree_node ? std::destroy_at(&TreeNode::of(*node)) : std::destroy_at(node);
  ::operator delete(node);
}

const NodeSet& Node::no_nodes() noexcept {
  static const NodeSet none;
  return none;
}

Node* Node::around() const noexcept {
  const TreeNode* const above = role_ == Role::tree_node ? TreeNode::of(*this).above() : nullptr;
  return above != nullptr ? &above->children() : parent_;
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
  for (const Fact& fact : facts()) {  // NOLINT(readability-use-anyofallof): that is unrolled, and then not inlined.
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

bool Node::empty() const noexcept {
  if (has_children(*this)) return false;
  if (is_plain()) return !only_fact_.dot;
  return facts().empty() && entries().size() + containers().size() == 0 && (!has_places() || places().empty());
}

Node::Branch& Node::make_branch() {
  if (!branch_) branch_ = std::make_unique<Branch>();
  return *branch_;
}

Node::Rare& Node::make_rare() {
  if (!make_branch().rare) branch_->rare = std::make_unique<Rare>();
  return *branch_->rare;
}

std::unique_ptr<Node> Node::make_child(Step step, RunIndex& runs) {
  if (kind_of(step) == StepKind::element && places().tree) return std::make_unique<TreeNode>(this, std::move(step));
  auto child = std::make_unique<Node>(this, std::move(step));
  if (child->has_places()) {
    child->make_rare().places = std::make_unique<Places>(runs, *child, child->kind() == StepKind::text);
  }
  return child;
}

void Node::erase_child(Node& child) noexcept {
  (is_container(child.kind()) ? rare()->containers : branch_->entries).erase(&child);
  delete &child;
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
