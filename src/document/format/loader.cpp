#include "document/format/loader.hpp"

namespace aunar::detail {

Node* Loader::add_location(Node* parent, Step step) {
  if (parent->is_plain() && is_slot(parent->kind())) branches_.push_back(parent);
  std::unique_ptr<Node> child = parent->make_child(std::move(step), state_.runs_);
  parent->home_for(child->kind()).append(child.get());
  return child.release();
}

void Loader::add_point(Node* node, Fact fact) {
  if (node->kind() == StepKind::element && node->facts().empty()) {
    state_.unsettle(*node);
  }
  if (node->is_plain() && !node->facts().empty() && is_slot(node->kind())) branches_.push_back(node);
  node->reserve_fact(fact.dot);
  dot_repeated_ |= !state_.points_.assign(fact.dot, node);
  if (fact.tag() == Tag::extension) state_.index_claims(*node, fact);
  if (node->is_in_tree()) state_.count_height(*node, fact, true);
  node->add_fact(std::move(fact));
}

void Loader::add_span(Node* node, const ItemsView& items) {
  Places& places = node->places();
  if (std::exchange(places_, &places) != &places) dot_repeated_ |= !builder_.finish();
  if (items.element) places.moves.add(items.element, items.dots.first);
  builder_.add(places, items);
}

bool Loader::finish(const Ranges& context) {
  if (!builder_.finish() || dot_repeated_) return false;
  for (Node* const slot : branches_) {
    if (may_conflict(*slot)) state_.touch(*slot);
  }
  state_.settle();
  state_.commit(context);
  return true;
}

}  // namespace aunar::detail
