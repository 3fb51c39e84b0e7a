#include "document/node.hpp"

#include <xxhash.h>

#include <algorithm>

namespace aunar::detail {
namespace {

constexpr std::size_t most_without_table = 8;

std::uint32_t hash_of(const Step& step) noexcept {
  // An address differs from run to run, so nobody can prepare keys that collide. No result depends on it.
  const auto seed = reinterpret_cast<std::uintptr_t>(&most_without_table);
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(step.view().data(), step.view().size(), seed));
}

}  // namespace

std::size_t NodeSet::ByStep::operator()(const Node* node) const noexcept { return node->hash_; }
std::size_t NodeSet::ByStep::operator()(const Step& step) const noexcept { return hash_of(step); }
bool NodeSet::ByStep::operator()(const Step& step, const Node* node) const noexcept { return step == node->step(); }

Node* NodeSet::find(const Step& step) const noexcept {
  if (many_) {
    const auto found = many_->find(step);
    return found != many_->end() ? *found : nullptr;
  }
  const auto found = std::ranges::find(few_, step, &Node::step);
  return found != few_.end() ? *found : nullptr;
}

void NodeSet::insert(Node* node) {
  if (!many_ && few_.size() < most_without_table) return few_.push_back(node);
  if (!many_) {
    many_ = std::make_unique<decltype(many_)::element_type>(few_.begin(), few_.end());
    few_ = std::vector<Node*>();
  }
  many_->insert(node);
}

void NodeSet::erase(Node* node) noexcept {
  if (!many_) {
    std::erase(few_, node);
  } else if (many_->erase(node); many_->empty()) {
    many_.reset();
  }
}

Node::Node(Node* parent, Step step) noexcept
    : parent_(parent),
      step_(std::move(step)),
      hash_(hash_of(step_)),
      depth_(parent == nullptr ? 0 : parent->depth_ + (is_container(kind()) ? 0 : 1)) {}

Node::~Node() {
  if (!branch_) return;
  each(entries(), [](const Node& child) { delete &child; });
  each(containers(), [](const Node& child) { delete &child; });
}

const NodeSet& Node::no_nodes() noexcept {
  static const NodeSet none;
  return none;
}

bool Node::within(const Node& ancestor) const noexcept {
  const Node* node = this;
  while (node != nullptr && node != &ancestor) node = node->parent_;
  return node != nullptr;
}

const Fact* Node::find_fact(Dot dot) const noexcept {
  const std::span<const Fact> all = facts();
  const auto found = std::ranges::lower_bound(all, dot, {}, &Fact::dot);
  return found != all.end() && found->dot == dot ? &*found : nullptr;
}

bool Node::shows() const noexcept {
  return std::ranges::any_of(facts(), [](const Fact& fact) { return fact.tag() != Tag::extension; });
}

bool Node::has_marker(const Marker& marker) const {
  return std::ranges::any_of(facts(), [&](const Fact& fact) {
    return fact.tag() == marker.tag && (marker.tag == Tag::map || Marker::of(fact) == marker);
  });
}

Node* Node::find(const Step& step) const noexcept {
  return (is_container(kind_of(step)) ? containers() : entries()).find(step);
}

std::vector<Node*> Node::sorted_children() const {
  std::vector<Node*> children;
  if (!branch_) return children;
  children.reserve(entries().size() + containers().size());
  each(entries(), [&](Node& child) { children.push_back(&child); });
  each(containers(), [&](Node& child) { children.push_back(&child); });
  std::ranges::sort(children, {}, &Node::step);
  return children;
}

std::vector<Step> steps_to(const Node& node) {
  std::vector<Step> steps;
  for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) steps.push_back(at->step());
  std::ranges::reverse(steps);
  return steps;
}

bool Node::empty() const noexcept {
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

Node& Node::add_child(Step step, RunIndex& runs) {
  auto child = std::make_unique<Node>(this, std::move(step));
  if (child->has_places()) {
    child->make_rare().places = std::make_unique<Places>(runs, *child, child->kind() == StepKind::text);
  }
  (is_container(child->kind()) ? make_rare().containers : make_branch().entries).insert(child.get());
  return *child.release();
}

void Node::erase_child(Node& child) noexcept {
  (is_container(child.kind()) ? rare()->containers : branch_->entries).erase(&child);
  delete &child;
}

void Node::reserve_fact() {
  if (facts().empty()) return;
  std::vector<Fact>& all = make_rare().facts;
  if (all.size() == all.capacity()) all.reserve(std::max<std::size_t>(2, 2 * all.size()));
}

void Node::add_fact(Fact fact) noexcept {
  if (facts().empty()) {
    only_fact_ = std::move(fact);
    return;
  }
  std::vector<Fact>& all = rare()->facts;
  if (all.empty()) all.push_back(std::exchange(only_fact_, {}));
  const auto position = std::ranges::lower_bound(all, fact.dot, {}, &Fact::dot);
  all.insert(position, std::move(fact));
}

Fact Node::take_fact(Dot dot) noexcept {
  if (only_fact_.dot == dot) return std::exchange(only_fact_, {});
  std::vector<Fact>& all = rare()->facts;
  const auto position = std::ranges::lower_bound(all, dot, {}, &Fact::dot);
  Fact fact = std::move(*position);
  all.erase(position);
  return fact;
}

}  // namespace aunar::detail
