#include <cassert>

#include "document/edit/editor.hpp"

namespace aunar::detail {

Editor::Returns& Editor::returns() {
  if (!returns_) returns_ = std::make_unique<Returns>();
  return *returns_;
}

void Editor::return_fact(Node& node, Fact fact) {
  assert(!known().contains(fact.dot));
  returns().dots.insert(fact.dot);
  state_.add_fact(node, std::move(fact));
}

void Editor::return_items(Node& sequence, const Items& items) {
  assert(known().within(items.dots).empty());
  returns().dots.insert(items.dots);
  returns_->any_hollow |= items.hollow;
  state_.add_items(sequence, items);
}

}  // namespace aunar::detail
