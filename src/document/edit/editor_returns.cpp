#include <cassert>

#include "document/edit/editor.hpp"

namespace aunar::detail {

Editor::Returns& Editor::returns() {
  if (!returns_) returns_ = std::make_unique<Returns>();
  return *returns_;
}

void Editor::add_return(DotRange dots) {
  returns().in_order.push_back(dots);
  returns_->dots.insert(dots);
}

void Editor::forget_returns(std::size_t kept) noexcept {
  if (kept == returns_->in_order.size()) return;
  returns_->in_order.resize(kept);
  returns_->dots = {};
  for (const DotRange& dots : returns_->in_order) returns_->dots.insert(dots);
}

void Editor::return_fact(Node& node, Fact fact) {
  assert(!known().contains(fact.dot));
  add_return({fact.dot});
  state_.add_fact(node, std::move(fact));
}

void Editor::return_items(Node& sequence, const Items& items) {
  assert(known().within(items.dots).empty());
  add_return(items.dots);
  returns_->any_hollow |= items.hollow;
  state_.add_items(sequence, items);
}

}  // namespace aunar::detail
