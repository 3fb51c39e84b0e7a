#pragma once

#include <aunar/document/position.hpp>

#include <array>
#include <functional>
#include <map>

#include "document/read/pointer.hpp"
#include "document/read/view.hpp"

namespace aunar::detail {

using Clock = std::function<std::uint64_t()>;

/// Makes one writer's edits to a state, by node. It issues the dots, and leaves the change open for its owner to end.
class Editor {
 public:
  Editor(State& state, Writer writer, const Clock& clock) noexcept : state_(state), writer_(writer), clock_(clock) {}
  /// Edits a copy of a part of what `real` edits, with `real`'s dots.
  Editor(State& copy, Editor& real) noexcept : Editor(copy, real.writer_, real.clock_) { real_ = &real; }

  [[nodiscard]] State& state() const noexcept { return state_; }
  /// Of a copy: the increments that were asked for. Its tallies may be out of date, so the real state must make them.
  [[nodiscard]] const std::vector<std::pair<const Node*, std::uint64_t>>& increments() const noexcept {
    return increments_;
  }
  /// Takes the one more dot if anything was removed, and returns all that were issued.
  [[nodiscard]] Ranges finish();

  struct Savepoint {
    std::size_t journal;
    std::array<DotRange, lane_count> issued;
  };
  [[nodiscard]] Savepoint save() noexcept { return {state_.savepoint(), issued_}; }
  void roll_back(const Savepoint& point) noexcept {
    state_.roll_back(point.journal);
    issued_ = point.issued;
    stamps_ = {};
  }
  void try_roll_back(const Savepoint& point) {
    state_.try_roll_back(point.journal);
    roll_back(point);
  }
  /// Runs `edit` so that it changes nothing if it throws.
  template <class Edit>
  void atomically(const Edit& edit) {
    const Savepoint start = save();
    try {
      edit();
      state_.settle();
    } catch (...) {
      roll_back(start);
      throw;
    }
  }

  // editor.cpp: paths, containers and single facts.

  /// The slot that tokens `from` to `to` lead to, with missing parents created as maps.
  Node& make_slot(Node& start, const Pointer& pointer, std::size_t from, std::size_t to);
  Node& make_slot(const Pointer& pointer) { return make_slot(state_.root(), pointer, 0, pointer.size()); }
  /// The node of the container that an edit of this kind goes to, created if nothing shows.
  Node& open(Node& slot, Tag container, std::string_view path);
  /// Before an edit inside `container`: removes those equal to it, which would otherwise become a conflict.
  void drop_equals(const Node& container);
  /// Likewise for each list that `slot` lies in.
  void drop_equals_around(const Node& slot);

  Dot add_fact(Node& node, Payload payload);
  /// With `owned`, the container belongs to this new marker. Returns the marker.
  Marker add_marker(Node& slot, Marker marker, bool owned = false);
  Dot add_latest(Node& slot, std::string_view value);
  void remove_facts(Node& node, FunctionRef<bool(const Fact&)> chosen);
  /// Removes a value, or a container with all that is in it.
  void remove(const Occupant& occupant);
  /// Removes all that shows at and under a slot, and leaves remains.
  void remove_shown(Node& slot);
  /// Removes all that is at and under a slot, and an element from its list.
  void erase(Node& slot);
  /// Likewise, but remains stay.
  void erase_shown(Node& slot);

  /// Adds modulo 2^64.
  void increment(Node& counter, std::uint64_t amount);
  void begin_tally(Node& counter, std::uint64_t total);
  void reset(Node& counter);
  void add_member(Node& set, std::string_view member);
  void discard_member(Node& set, std::string_view member);

  // editor_sequences.cpp: lists and texts. Positions count items.

  /// `items` has all but its first dot, which is returned.
  Dot add_items(Node& sequence, Items items, bool shown = false);
  /// A new element, which the caller goes on to write something in.
  Node& insert_element(Node& list, std::size_t index);
  Node& make_element(Node& list, Dot id) { return state_.make_child(list, make_step(StepKind::element, id)); }
  /// Moves an element to just before the one now at `index`.
  void move(Node& element, std::size_t index);
  void splice(Node& text, std::size_t index, std::size_t deleted, std::string_view inserted);

 private:
  DotRange issue(Lane lane, std::uint64_t count = 1);
  void hollow_places(Node& element);
  Anchor anchor_in_list(Node& list, std::size_t index);

  /// The greatest stamp that each slot has lost, as far as the journal has been read.
  struct Stamps {
    std::map<const Node*, std::uint64_t> lost;
    std::size_t entries_read = 0;
  };

  State& state_;
  Writer writer_;
  const Clock& clock_;
  Editor* real_ = nullptr;
  std::array<DotRange, lane_count> issued_{{{{}, 0}, {{}, 0}, {{}, 0}}};
  Stamps stamps_;
  std::vector<std::pair<const Node*, std::uint64_t>> increments_;
};

}  // namespace aunar::detail
