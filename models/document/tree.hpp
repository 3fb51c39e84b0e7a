#pragma once

// The model's facts sorted by location, afresh for every question, and the rules for what shows and in what order.

#include "models/document/facts.hpp"

namespace aunar::sim::model {

struct Container;

/// All that is at one location. Every list of facts is in the order of their dots.
struct Slot {
  std::vector<FactPtr> values;
  std::vector<FactPtr> extensions;
  std::vector<Container> containers;

  /// An empty container if there is no fact in that one.
  [[nodiscard]] const Container& container(ContainerId id) const;
};

struct Container {
  ContainerId id;
  std::vector<FactPtr> markers;
  /// Members, tallies, floors or items.
  std::vector<FactPtr> parts;
  std::map<std::string, Slot> keys;
  std::map<Dot, Slot> elements;

  /// Its greatest marker's. Remains have none, and go by their owner.
  [[nodiscard]] Dot dot() const { return markers.empty() ? id.owner : markers.back()->dot; }
};

[[nodiscard]] bool is_at_or_under(const Fact& fact, const Location& location);
[[nodiscard]] bool is_inside(const Fact& fact, const Location& location, ContainerId container);
[[nodiscard]] Slot gather(const State& state, const Location& location = {});

/// Whether remains are taken to show, as they do inside the conflict that reports them.
enum class Remains { hidden, shown };

/// Whether the container has lost its markers, and still holds something that would show.
[[nodiscard]] bool is_remains(const Container& container);
/// Whether there are remains at any depth inside it.
[[nodiscard]] bool holds_remains(const Container& container);
/// Whether an edit has added to it, or to a container that shows in it, something that is still there.
[[nodiscard]] bool was_added_to(const Container& container);
[[nodiscard]] bool shows(const Container& container, Remains remains);
[[nodiscard]] bool shows(const Slot& slot, Remains remains);

/// All the items of a list or text, hollow ones too, by a walk of their Fugue tree.
[[nodiscard]] std::vector<FactPtr> fugue_order(const Container& sequence);
/// The parent of a new item that follows `neighbour`, or that comes first if that is no dot, and whether it hangs left.
[[nodiscard]] std::pair<Dot, bool> fugue_parent(const Container& sequence, Dot neighbour);

/// A list element that shows, and the item that it stands at, if any is left.
struct Standing {
  Dot element;
  Dot place;
};
[[nodiscard]] std::vector<Standing> standing_order(const Container& list, Remains remains = Remains::hidden);
/// The items of a text that are not hollow.
[[nodiscard]] std::vector<FactPtr> characters(const Container& text);

[[nodiscard]] std::int64_t counter_value(const Container& counter);

}  // namespace aunar::sim::model
