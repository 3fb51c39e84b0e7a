// Where each element of a list stands.

#include <algorithm>

#include "document/state/state.hpp"

namespace aunar::detail {
namespace {

/// The run of the place that the element is named after, if that is here.
const Run* first_place(const Places& list, Dot element) noexcept {
  const Run* const run = list.find(element);
  return run != nullptr && !run->element() ? run : nullptr;
}

/// Shows and hides places. It gathers consecutive ones, so that a whole run is not split for each of its elements.
class VisibilityBatch {
 public:
  void set(Places& list, const Run& run, Dot place, bool shown) {
    if (run.shown() == shown) return;
    if (&list == list_ && shown == shown_ && dots_.end() == place) {
      ++dots_.length;
      return;
    }
    flush();
    list_ = &list;
    dots_ = {place};
    shown_ = shown;
  }
  void flush() {
    if (list_ != nullptr) std::exchange(list_, nullptr)->show(dots_, shown_);
  }

 private:
  Places* list_ = nullptr;
  DotRange dots_;
  bool shown_ = false;
};

}  // namespace

Dot standing_place(const Places& list, Dot element) noexcept {
  const std::span<const Dot> moved = list.moves.of(element);
  if (!moved.empty() && element < moved.back()) return moved.back();
  const Run* const first = first_place(list, element);
  if (moved.empty()) return first != nullptr ? element : Dot{};
  return first != nullptr && !first->hollow() ? element : moved.back();
}

/// A tree that is inside a node of another may leave that node unsettled.
void State::settle_once() {
  std::ranges::sort(unsettled_);
  unsettled_.erase(std::unique(unsettled_.begin(), unsettled_.end()), unsettled_.end());
  VisibilityBatch batch;
  SmallVector<std::pair<Places*, Dot>, 4> in_trees;
  for (const auto& [list, element] : unsettled_) {
    Node* const slot = list->node.find(make_step(StepKind::element, element));
    if (slot != nullptr) touch(*slot);
    if (list->tree) in_trees.emplace_back(list, element);
    const bool shows = slot != nullptr && slot->shows();
    const Dot standing = shows ? standing_place(*list, element) : Dot{};
    if (const Run* const first = first_place(*list, element)) batch.set(*list, *first, element, element == standing);
    for (const Dot place : list->moves.of(element)) batch.set(*list, *list->find(place), place, place == standing);
    if (shows && !standing) {
      list->placeless.insert(element);
    } else {
      list->placeless.erase(element);
    }
  }
  batch.flush();
  const auto done = std::ssize(unsettled_);
  for (std::span rest(in_trees.data(), in_trees.size()); !rest.empty();) {
    Places& list = *rest.front().first;
    const auto end = std::ranges::find_if(rest, [&](const auto& one) { return one.first != &list; });
    list.tree->settle(*this, {rest.begin(), end});
    rest = {end, rest.end()};
  }
  unsettled_.erase(unsettled_.begin(), unsettled_.begin() + done);
}

}  // namespace aunar::detail
