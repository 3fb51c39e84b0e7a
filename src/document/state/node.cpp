#include "document/state/node.hpp"

#include <algorithm>
#include <cstring>

namespace aunar::detail {

Node::Node(Node* parent, Step step) noexcept
    : parent_(parent),
      step_(std::move(step)),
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
  for (const Fact& fact : facts()) {  // NOLINT(readability-use-anyofallof): that is unrolled, and then not inlined.
    if (fact.tag() == marker.tag && (marker.tag == Tag::map || Marker::of(fact) == marker)) return true;
  }
  return false;
}

Node* Node::find(const Step& step) const noexcept {
  return (is_container(kind_of(step)) ? containers() : entries()).find(step);
}

DotRange first_chain(const Places& places) noexcept {
  const Run* run = places.first();
  while (run != nullptr && run->items.anchor.parent) run = Sequence::next(*run);
  DotRange chain{run != nullptr ? run->first() : Dot{}, 0};
  while (run != nullptr && (chain.length == 0 || run->items.anchor == Anchor{chain.last()})) {
    chain.length += run->items.dots.length;
    run = places.find(chain.end());
  }
  return chain;
}

std::vector<Step> steps_to(const Node& node) {
  std::vector<Step> steps;
  for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) steps.push_back(at->step());
  std::ranges::reverse(steps);
  return steps;
}

bool Node::empty() const noexcept {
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
  const auto index = std::ranges::lower_bound(all, fact.dot, {}, &Fact::dot) - all.begin();
  const Fact* const last = &all.emplace_back();
  // A slot may have a fact from each of thousands of writers. None points to itself, so they can move as bytes, over
  // the blank one.
  Fact* const place = all.data() + index;
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): see above.
  std::memmove(static_cast<void*>(place + 1), place, static_cast<std::size_t>(last - place) * sizeof(Fact));
  std::construct_at(place, std::move(fact));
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
