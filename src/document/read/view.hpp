#pragma once

#include <optional>

#include "document/state/state.hpp"

// What the facts at a slot mean to a reader.

namespace aunar::detail {

/// A value or a container at a slot. It is good until the state changes.
struct Occupant {
  const Node* slot = nullptr;
  /// A value's canonical bytes. Empty for a container.
  std::string_view value;
  /// Whether a value is there only as a latest-wins value.
  bool latest = false;
  Marker marker;
  /// A container's node: the slot itself for a map. It may be null if the container is empty.
  Node* content = nullptr;
  /// A container's greatest marker. Remains have none.
  Dot dot;

  [[nodiscard]] bool is_value() const noexcept { return !value.empty(); }
  [[nodiscard]] bool is(Tag container) const noexcept { return !is_value() && marker.tag == container; }
};

using Occupants = SmallVector<Occupant, 2>;

/// Whether a reader is looking at remains, in which containers show at every depth with or without a marker.
enum class Sight { shown, remains };

/// Everything that shows, in canonical order. Of equal containers there is only the one with the greatest dot.
[[nodiscard]] Occupants occupants_at(const Node& slot, Sight sight = Sight::shown);
/// Every container that has a marker, equal or not, in canonical order.
[[nodiscard]] Occupants live_containers(const Node& slot);
/// The containers that have no marker and still hold something that would show.
[[nodiscard]] Occupants remains_at(const Node& slot);
/// The container of this kind that edits and paths go to.
[[nodiscard]] std::optional<Occupant> primary(const Node& slot, Tag container);

/// The fact of a slot that holds one value and nothing else, unless that is latest-wins. Otherwise null.
[[nodiscard]] inline const Fact* sole_value(const Node& slot) noexcept {
  const FactView facts = slot.facts();
  return facts.size() == 1 && facts.front().tag() < Tag::latest ? &facts.front() : nullptr;
}
/// Whether it is a map or a list, and is not a tree, a node of one, or a node's children.
[[nodiscard]] inline bool is_map_or_list(const Occupant& occupant) noexcept {
  return occupant.slot->role() == Role::none &&
         (occupant.is(Tag::map) || (occupant.is(Tag::list) && !is_tree(occupant.marker)));
}

/// Whether a container holds anything that would show, remains included.
[[nodiscard]] bool has_content(const Occupant& container);
/// Whether there are remains anywhere inside it.
[[nodiscard]] bool holds_remains(const Occupant& container);
/// Whether two occupants read the same.
[[nodiscard]] bool equal_occupants(const Occupant& left, const Occupant& right, Sight sight = Sight::shown);
/// For each container, the index of the last that reads the same, which may be its own.
[[nodiscard]] SmallVector<std::size_t, 2> last_equals(const Occupants& containers, Sight sight);

/// The slots of a map by key, or of a list in order, that show. A tree node's `children` come last.
[[nodiscard]] std::vector<Node*> slots_of(const Occupant& container, Sight sight = Sight::shown);
/// The key that a slot of a map reads as.
[[nodiscard]] std::string key_of(const Node& slot);
/// The inverse, for a node of a tree. It gives nothing for `children`.
[[nodiscard]] std::optional<Step> key_in_node(const Step& key);
/// The slot of a map that reads as this key, shown or hidden, or null.
[[nodiscard]] Node* find_key(const Node& map, const Step& key);
/// In canonical order.
[[nodiscard]] std::vector<std::string_view> members_of(const Occupant& set);
[[nodiscard]] std::string text_of(const Occupant& text);
/// See `CounterSum`. O(1).
[[nodiscard]] std::int64_t counter_value(const Node& counter);
[[nodiscard]] std::int64_t value_of_counter(const Occupant& counter);

/// Positions in a list, or among the siblings in a tree, each in O(log n). `list` may be null where it is empty.
[[nodiscard]] std::size_t list_size(const Node* list) noexcept;
[[nodiscard]] Node& element_at(const Node& list, std::size_t index);
/// Of an element that shows.
[[nodiscard]] std::size_t index_of(const Node& element);
/// The same among all the nodes of a tree, as its list has them.
[[nodiscard]] Node& element_at_flat(const Node& list, std::size_t index);
[[nodiscard]] std::size_t flat_index_of(const Node& element);

/// The parents of a node's `moved` conflict, starting with the one that it stands under. None if it has no such
/// conflict.
[[nodiscard]] std::vector<Dot> disputed_parents(const TreeNode& node);

/// "a counter", "a map" and so on, for messages.
[[nodiscard]] std::string describe(Tag container);
[[nodiscard]] std::string describe(const Occupants& occupants);

}  // namespace aunar::detail
