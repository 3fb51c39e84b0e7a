#include "document/read/view.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "document/facts/value.hpp"

namespace aunar::detail {
namespace {

Occupant container_at(const Node& slot, const Marker& marker, Dot dot) {
  Node* const content =
      marker.tag == Tag::map || slot.role() == Role::children ? const_cast<Node*>(&slot) : slot.find(marker.step());
  return {.slot = &slot, .marker = marker, .content = content, .dot = dot};
}

/// Containers sort as their markers' tags do, then by dot.
void sort_containers(Occupants& containers) {
  std::ranges::sort(containers, [](const Occupant& left, const Occupant& right) {
    const auto order = [](const Occupant& occupant) {
      return std::pair(occupant.marker.tag == Tag::map, occupant.marker.tag);
    };
    return std::tuple(order(left), left.dot, left.marker) < std::tuple(order(right), right.dot, right.marker);
  });
}

Occupants values_at(const Node& slot) {
  Occupants values;
  const Fact* latest = nullptr;
  for (const Fact& fact : slot.facts().distinct()) {
    if (fact.tag() < Tag::latest) values.push_back({.slot = &slot, .value = fact.payload.view()});
    if (fact.tag() == Tag::latest && (latest == nullptr || Numbered::of(fact).number >= Numbered::of(*latest).number)) {
      latest = &fact;
    }
  }
  if (latest != nullptr) values.push_back({.slot = &slot, .value = Numbered::of(*latest).bytes, .latest = true});
  if (values.size() < 2) return values;
  std::ranges::stable_sort(values, value_precedes, &Occupant::value);
  values.erase(std::ranges::unique(values, {}, &Occupant::value).begin(), values.end());
  return values;
}

bool slot_has_content(const Node& slot) { return slot.shows() || !remains_at(slot).empty(); }

bool slot_holds_remains(const Node& slot) {
  return !remains_at(slot).empty() || std::ranges::any_of(live_containers(slot), holds_remains);
}

/// A node's own `children` hide a member of that name, which only a release with no trees can write. So there, that
/// key and each that has underscores after it read with one more.
bool is_like_children(std::string_view key) noexcept {
  const std::string_view name = children_key;
  return key.starts_with(name) && key.find_first_not_of('_', name.size()) == std::string_view::npos;
}

/// At the top, remains also have the removed nodes that still hold anything.
std::vector<Node*> nodes_of(const Node& list, const Siblings& siblings, Sight sight) {
  std::vector<Node*> nodes;
  nodes.reserve(siblings.size());
  siblings.each([&](Node& node) { nodes.push_back(&node); });
  if (sight == Sight::shown) return nodes;
  list.entries().each_in_order([&](Node& node) {
    if (!node.shows() && slot_has_content(node)) nodes.push_back(&node);
  });
  return nodes;
}

/// In remains an element may show though no place does, so each is looked up.
std::vector<Node*> in_standing_order(const Places& list, const std::vector<Node*>& elements) {
  std::vector<std::pair<Slice, Node*>> placed;
  std::vector<Node*> last;
  for (Node* const element : elements) {
    if (const Dot place = standing_place(list, dot_of(element->step()))) {
      placed.emplace_back(Slice{list.find(place), {place}}, element);
    } else {
      last.push_back(element);
    }
  }
  std::ranges::sort(placed, Sequence::precedes, &std::pair<Slice, Node*>::first);
  std::vector<Node*> ordered;
  ordered.reserve(placed.size() + last.size());
  for (const auto& [place, element] : placed) ordered.push_back(element);
  ordered.insert(ordered.end(), last.begin(), last.end());
  return ordered;
}

/// The same for occupants that are equal.
std::size_t hash_of(const Occupant& occupant, Sight sight) {
  if (occupant.is_value()) return boost::hash_value(occupant.value);
  if (occupant.is(Tag::counter)) return boost::hash_value(value_of_counter(occupant));
  if (occupant.is(Tag::set)) return boost::hash_value(members_of(occupant));
  if (occupant.is(Tag::text)) return boost::hash_value(text_of(occupant));
  std::size_t hash = 0;
  for (const Node* const slot : slots_of(occupant, sight)) {
    boost::hash_combine(hash, occupant.is(Tag::map) ? slot->step().view() : "");
    for (const Occupant& inner : occupants_at(*slot, sight)) boost::hash_combine(hash, hash_of(inner, sight));
  }
  return hash;
}

Node& element_named(const Node& list, Dot id) { return *list.find(make_step(StepKind::element, id)); }

}  // namespace

Occupants live_containers(const Node& slot) {
  Occupants containers;
  for (const Fact& fact : slot.facts().distinct()) {
    if (fact.is_marker()) containers.push_back(container_at(slot, Marker::of(fact), fact.dot));
  }
  if (containers.size() < 2) return containers;
  // Keep the greatest of each container's markers.
  std::ranges::sort(containers, std::greater(),
                    [](const Occupant& occupant) { return std::pair(occupant.marker, occupant.dot); });
  containers.erase(std::ranges::unique(containers, {}, &Occupant::marker).begin(), containers.end());
  sort_containers(containers);
  return containers;
}

Occupants remains_at(const Node& slot) {
  Occupants remains;
  const auto consider = [&](const Marker& marker) {
    if (slot.has_marker(marker)) return;
    if (const Occupant occupant = container_at(slot, marker, {}); has_content(occupant)) remains.push_back(occupant);
  };
  if (!slot.entries().empty() || has_children(slot)) consider({Tag::map});
  each(slot.containers(), [&](const Node& container) { consider(Marker::of(container.step())); });
  sort_containers(remains);
  return remains;
}

Occupants occupants_at(const Node& slot, Sight sight) {
  if (sight == Sight::shown && !slot.shows()) return {};
  if (const FactView facts = slot.facts(); sight == Sight::shown && facts.size() == 1 && facts.front().is_marker()) {
    return {container_at(slot, Marker::of(facts.front()), facts.front().dot)};
  }
  Occupants occupants = values_at(slot);
  Occupants containers = live_containers(slot);
  if (sight == Sight::remains) {
    for (const Occupant& occupant : remains_at(slot)) containers.push_back(occupant);
    sort_containers(containers);
  }
  const auto last = last_equals(containers, sight);
  for (std::size_t i = 0; i < containers.size(); ++i) {
    if (last[i] == i) occupants.push_back(containers[i]);
  }
  return occupants;
}

std::optional<Occupant> primary(const Node& slot, Tag container) {
  const FactView facts = slot.facts().distinct();
  if (facts.size() == 1 && facts.front().tag() != container) return std::nullopt;
  const Fact* marker = facts.size() == 1 ? &facts.front() : slot.last_fact();
  while (marker != nullptr && marker->tag() != container) marker = slot.fact_before(marker->dot);
  if (marker == nullptr) return std::nullopt;
  return container_at(slot, Marker::of(*marker), marker->dot);
}

bool has_content(const Occupant& container) {
  const Node* const node = container.content;
  if (node == nullptr) return false;
  switch (container.marker.tag) {
    case Tag::counter:
      return std::ranges::any_of(node->facts(), [](const Fact& fact) { return fact.tag() == Tag::tally; });
    case Tag::set:
      return node->entries().any([](const Node& member) { return !member.facts().empty(); });
    case Tag::text:
      return node->places().extent().items > 0;
    default:
      return has_children(*node) || list_size(node->role() == Role::children ? node : nullptr) > 0 ||
             node->entries().any(slot_has_content);
  }
}

bool holds_remains(const Occupant& container) {
  const Node* const node = container.content;
  if (node == nullptr || !(container.is(Tag::map) || container.is(Tag::list))) return false;
  if (container.is(Tag::list) && siblings_in(*node) != nullptr)
    return std::ranges::any_of(slots_of(container, Sight::remains),
                               [](const Node* one) { return slot_holds_remains(*one); });
  return node->entries().any(slot_holds_remains) ||
         (has_children(*node) && slot_holds_remains(TreeNode::of(*node).children()));
}

bool equal_occupants(const Occupant& left, const Occupant& right, Sight sight) {
  if (left.is_value() || right.is_value()) return left.value == right.value && left.latest == right.latest;
  const Tag tag = left.marker.tag;
  if (tag != right.marker.tag || is_tree(left.marker) != is_tree(right.marker)) return false;
  if (tag == Tag::counter) return value_of_counter(left) == value_of_counter(right);
  if (tag == Tag::set) return members_of(left) == members_of(right);
  if (tag != Tag::map && sight == Sight::shown && list_size(left.content) != list_size(right.content)) return false;
  if (tag == Tag::text) return text_of(left) == text_of(right);
  return std::ranges::equal(slots_of(left, sight), slots_of(right, sight), [&](const Node* one, const Node* other) {
    return (tag == Tag::list || one->step() == other->step()) &&
           std::ranges::equal(occupants_at(*one, sight), occupants_at(*other, sight),
                              [&](const Occupant& a, const Occupant& b) { return equal_occupants(a, b, sight); });
  });
}

SmallVector<std::size_t, 2> last_equals(const Occupants& containers, Sight sight) {
  // A comparison stops at the first difference, and a hash reads everything. So only many are worth hashing.
  constexpr std::size_t most_compared = 8;
  SmallVector<std::size_t, 2> last(containers.size());
  if (containers.size() < 2) return last;
  std::map<std::size_t, std::vector<std::size_t>> distinct_by_hash;
  for (std::size_t i = containers.size(); i-- > 0;) {
    auto& distinct = distinct_by_hash[containers.size() > most_compared ? hash_of(containers[i], sight) : 0];
    const auto equal = [&](std::size_t later) { return equal_occupants(containers[i], containers[later], sight); };
    const auto found = std::ranges::find_if(distinct, equal);
    last[i] = found != distinct.end() ? *found : distinct.emplace_back(i);
  }
  return last;
}

std::vector<Node*> slots_of(const Occupant& container, Sight sight) {
  std::vector<Node*> slots;
  if (container.content == nullptr) return slots;
  const Node& node = *container.content;
  if (const Siblings* const siblings = container.is(Tag::list) ? siblings_in(node) : nullptr)
    return nodes_of(node, *siblings, sight);
  if (container.is(Tag::list) && sight == Sight::shown) {
    slots.reserve(list_size(&node));
    node.places().each_shown([&](const Run& run) {
      const ItemsView items = run.items();
      for (std::uint64_t i = 0; i < items.dots.length; ++i) {
        slots.push_back(&element_named(node, items.element_at(items.dots.first + i)));
      }
    });
    for (const Dot id : node.places().placeless) slots.push_back(&element_named(node, id));
    return slots;
  }
  slots.reserve(node.entries().size());
  node.entries().each_in_order([&](Node& slot) {
    if (sight == Sight::shown ? slot.shows() : slot_has_content(slot)) slots.push_back(&slot);
  });
  if (node.role() == Role::tree_node) slots.push_back(&TreeNode::of(node).children());
  return container.is(Tag::list) ? in_standing_order(node.places(), slots) : slots;
}

std::string key_of(const Node& slot) {
  std::string key(slot.step().rest());
  if (slot.role() == Role::none && slot.parent()->role() == Role::tree_node && is_like_children(key)) key += '_';
  return key;
}

std::optional<Step> key_in_node(const Step& key) {
  const std::string_view name = key.rest();
  if (name == children_key) return std::nullopt;
  return is_like_children(name) ? make_step(StepKind::key, name.substr(0, name.size() - 1)) : key;
}

Node* find_key(const Node& map, const Step& key) {
  if (map.role() != Role::tree_node) return map.find(key);
  const std::optional<Step> step = key_in_node(key);
  return step ? map.find(*step) : &TreeNode::of(map).children();
}

std::vector<std::string_view> members_of(const Occupant& set) {
  std::vector<std::string_view> members;
  if (set.content == nullptr) return members;
  each(set.content->entries(), [&](const Node& member) {
    if (!member.facts().empty()) members.push_back(member.step().rest());
  });
  std::ranges::sort(members, value_precedes);
  return members;
}

std::string text_of(const Occupant& text) {
  std::string all;
  if (text.content == nullptr) return all;
  const Places& places = text.content->places();
  all.reserve(places.extent().utf8);
  places.each_shown([&](const Run& run) { all += run.text(); });
  return all;
}

std::int64_t counter_value(const Node& counter) { return static_cast<std::int64_t>(counter.facts().count()); }

std::int64_t value_of_counter(const Occupant& counter) {
  return counter.content != nullptr ? counter_value(*counter.content) : 0;
}

std::size_t list_size(const Node* list) noexcept {
  if (list == nullptr) return 0;
  const Siblings* const siblings = siblings_in(*list);
  return siblings != nullptr ? siblings->size() : list->places().extent().items + list->places().placeless.size();
}

Node& element_at(const Node& list, std::size_t index) {
  const Siblings* const siblings = siblings_in(list);
  return siblings != nullptr ? siblings->at(index) : element_at_flat(list, index);
}

std::size_t index_of(const Node& element) {
  return element.role() == Role::tree_node ? TreeNode::of(element).index() : flat_index_of(element);
}

Node& element_at_flat(const Node& list, std::size_t index) {
  const Places& places = list.places();
  const std::size_t placed = places.extent().items;
  if (index >= placed) {
    return element_named(list, *std::next(places.placeless.begin(), static_cast<std::ptrdiff_t>(index - placed)));
  }
  const auto [run, dots] = places.at(index);
  return element_named(list, run->items().element_at(dots.first));
}

std::size_t flat_index_of(const Node& element) {
  const Places& places = element.parent()->places();
  const Dot id = dot_of(element.step());
  if (const Dot place = standing_place(places, id)) return Sequence::extent_before(*places.find(place), place).items;
  return places.extent().items + std::distance(places.placeless.begin(), places.placeless.find(id));
}

std::vector<Dot> disputed_parents(const TreeNode& node) {
  if (!node.shows() || node.is_undisputed()) return {};
  std::vector<Dot> parents{id_of(node.above())};
  const Choices choices(node);
  for (const Choices::Choice& choice : std::span(choices.all.data(), choices.placed)) {
    if (choice.parent != parents.front()) parents.push_back(choice.parent);
  }
  return parents.size() > 1 ? parents : std::vector<Dot>();
}

std::string describe(Tag container) {
  constexpr std::array names{"a map", "a counter", "a set", "a text", "a list"};
  return names[static_cast<std::size_t>(container) - static_cast<std::size_t>(Tag::map)];
}

std::string describe(const Occupants& occupants) {
  if (occupants.size() != 1) return occupants.empty() ? "nothing" : "a conflict";
  if (!occupants[0].is_value()) return is_tree(occupants[0].marker) ? "a tree" : describe(occupants[0].marker.tag);
  constexpr std::array names{"null",     "a boolean", "a boolean", "a number",           "a number",
                             "a number", "a string",  "bytes",     "a value taken whole"};
  return names[static_cast<std::size_t>(tag_of(occupants[0].value))];
}

}  // namespace aunar::detail
