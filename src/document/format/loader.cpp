#include "document/format/loader.hpp"

namespace aunar::detail {

Node* Loader::add_location(Node* parent, Step step) {
  const bool is_key = kind_of(step) == StepKind::key;
  // The keys of a map that shows open no conflict.
  if (is_slot(parent->kind()) &&
      (is_key ? parent->is_plain() && !parent->has_marker({Tag::map}) : parent->containers().empty())) {
    branches_.push_back(parent);
  }
  return &parent->add_child(share_(std::move(step)), &NodeSet::append, state_.pool_, state_.runs_);
}

void Loader::add_point(Node* node, Fact fact) {
  if (node->kind() == StepKind::element && node->facts().empty()) {
    state_.unsettle(*node);
  }
  if (node->is_plain() && !node->facts().empty() && is_slot(node->kind())) branches_.push_back(node);
  node->reserve_fact(fact.dot);
  dot_repeated_ |= !state_.points_.assign(fact.dot, node);
  if (fact.tag() == Tag::extension) state_.index_note(*node, fact);
  if (node->is_in_tree()) state_.count_height(*node, fact, true);
  node->add_fact({fact.dot, share_(std::move(fact.payload))});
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
