#include "models/document/tree.hpp"

#include <algorithm>

namespace aunar::sim::model {
namespace {

Container& container_for(Slot& slot, ContainerId id) {
  const auto found = std::ranges::find(slot.containers, id, &Container::id);
  return found != slot.containers.end() ? *found : slot.containers.emplace_back(Container{id});
}

bool any_slot(const Container& container, FunctionRef<bool(const Slot&)> holds) {
  const auto in_entry = [&](const auto& entry) { return holds(entry.second); };
  return std::ranges::any_of(container.keys, in_entry) || std::ranges::any_of(container.elements, in_entry);
}

/// Each item's children on one side, in the order of their dots. An item whose parent is absent hangs from the root.
using Children = std::map<std::pair<Dot, bool>, std::vector<FactPtr>>;

Children children_in(const Container& sequence) {
  Children children;
  for (const FactPtr& item : sequence.parts) {
    const bool has_parent = std::ranges::binary_search(sequence.parts, item->parent, {}, &Fact::dot);
    children[has_parent ? std::pair(item->parent, item->left) : std::pair(Dot{}, false)].push_back(item);
  }
  return children;
}

void walk_side(Children& children, Dot parent, bool left, std::vector<FactPtr>& order) {
  for (const FactPtr& item : children[{parent, left}]) {
    walk_side(children, item->dot, true, order);
    order.push_back(item);
    walk_side(children, item->dot, false, order);
  }
}

/// An element's greatest live place, else its first, else none.
Dot place_of(const Container& list, Dot element) {
  Dot place;
  for (const FactPtr& item : list.parts) {
    if (item->element == element && (!item->hollow || (!place && item->dot == element))) place = item->dot;
  }
  return place;
}

}  // namespace

const Container& Slot::container(ContainerId id) const {
  static const Container nothing;
  const auto found = std::ranges::find(containers, id, &Container::id);
  return found != containers.end() ? *found : nothing;
}

bool is_at_or_under(const Fact& fact, const Location& location) {
  return std::ranges::mismatch(location, fact.at).in1 == location.end();
}

bool is_inside(const Fact& fact, const Location& location, ContainerId container) {
  if (!is_at_or_under(fact, location)) return false;
  if (fact.at.size() > location.size()) return fact.at[location.size()].container == container;
  return fact.role != Role::value && fact.role != Role::extension && fact.container == container;
}

Slot gather(const State& state, const Location& location) {
  Slot top;
  for (const auto& [dot, fact] : state.facts) {
    if (!is_at_or_under(*fact, location)) continue;
    Slot* slot = &top;
    for (const Descent& step : std::span(fact->at).subspan(location.size())) {
      Container& container = container_for(*slot, step.container);
      slot = step.container.kind == Kind::map ? &container.keys[step.key] : &container.elements[step.element];
    }
    if (fact->role == Role::value) {
      slot->values.push_back(fact);
    } else if (fact->role == Role::extension) {
      slot->extensions.push_back(fact);
    } else {
      Container& container = container_for(*slot, fact->container);
      (fact->role == Role::marker ? container.markers : container.parts).push_back(fact);
    }
  }
  return top;
}

bool is_remains(const Container& container) {
  const auto would_show = [&](const FactPtr& part) {
    return part->role == Role::member || part->role == Role::tally ||
           (container.id.kind == Kind::text && !part->hollow);
  };
  return container.markers.empty() &&
         (std::ranges::any_of(container.parts, would_show) ||
          any_slot(container, [](const Slot& slot) { return shows(slot, Remains::shown); }));
}

bool holds_remains(const Container& container) {
  return any_slot(container, [](const Slot& slot) {
    return std::ranges::any_of(slot.containers, is_remains) || std::ranges::any_of(slot.containers, holds_remains);
  });
}

bool was_added_to(const Container& container) {
  if (container.markers.empty()) return false;
  const auto stands = [&](const FactPtr& part) {
    return part->added && (part->role == Role::tally || (container.id.kind == Kind::text && !part->hollow));
  };
  const auto is_inserted = [&](const auto& element) {
    const auto created = [&](const FactPtr& part) { return part->dot == element.first && !part->added; };
    return shows(element.second, Remains::hidden) && std::ranges::none_of(container.parts, created);
  };
  return std::ranges::any_of(container.parts, stands) || std::ranges::any_of(container.elements, is_inserted) ||
         any_slot(container, [](const Slot& slot) { return std::ranges::any_of(slot.containers, was_added_to); });
}

bool shows(const Container& container, Remains remains) {
  return !container.markers.empty() || (remains == Remains::shown && is_remains(container));
}

bool shows(const Slot& slot, Remains remains) {
  return !slot.values.empty() ||
         std::ranges::any_of(slot.containers, [&](const Container& container) { return shows(container, remains); });
}

std::vector<FactPtr> fugue_order(const Container& sequence) {
  Children children = children_in(sequence);
  std::vector<FactPtr> order;
  walk_side(children, Dot{}, false, order);
  return order;
}

std::pair<Dot, bool> fugue_parent(const Container& sequence, Dot neighbour) {
  if (!children_in(sequence).contains({neighbour, false})) return {neighbour, false};
  const auto order = fugue_order(sequence);
  const auto next = neighbour ? std::ranges::find(order, neighbour, &Fact::dot) + 1 : order.begin();
  return {(*next)->dot, true};
}

std::vector<Standing> standing_order(const Container& list, Remains remains) {
  std::map<Dot, Dot> element_at;
  std::vector<Standing> placeless;
  for (const auto& [element, slot] : list.elements) {
    if (!shows(slot, remains)) continue;
    if (const Dot place = place_of(list, element)) {
      element_at[place] = element;
    } else {
      placeless.push_back({element});
    }
  }
  std::vector<Standing> order;
  for (const FactPtr& item : fugue_order(list)) {
    if (element_at.contains(item->dot)) order.push_back({element_at[item->dot], item->dot});
  }
  order.insert(order.end(), placeless.begin(), placeless.end());
  return order;
}

std::vector<FactPtr> characters(const Container& text) {
  auto order = fugue_order(text);
  std::erase_if(order, [](const FactPtr& item) { return item->hollow; });
  return order;
}

std::int64_t counter_value(const Container& counter) {
  std::map<Dot, FactPtr> newest_tally;
  std::map<Dot, FactPtr> furthest_floor;
  for (const FactPtr& part : counter.parts) {
    FactPtr& best = (part->role == Role::tally ? newest_tally : furthest_floor)[part->beginning];
    if (part->role == Role::tally || !best || best->reached < part->reached) best = part;
  }
  std::uint64_t sum = 0;
  for (const auto& [beginning, tally] : newest_tally) {
    const FactPtr floor = furthest_floor[beginning];
    if (!floor || floor->reached < tally->dot) sum += tally->total - (floor ? floor->total : 0);
  }
  return static_cast<std::int64_t>(sum);
}

}  // namespace aunar::sim::model
