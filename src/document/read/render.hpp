#pragma once

#include <aunar/document/position.hpp>
#include <aunar/document/reading.hpp>

#include "document/read/pointer.hpp"
#include "document/read/view.hpp"

// Reads: from a state to JSON.

namespace aunar::detail {

struct Style {
  Syntax syntax = Syntax::plain;
  OnConflict policy = OnConflict::mark;
  Sight sight = Sight::shown;
};

[[nodiscard]] Json render(const Occupant& occupant, const Style& style);
/// Of a slot that shows something.
[[nodiscard]] Json render(const Node& slot, const Style& style);
[[nodiscard]] std::vector<Value> to_values(const State& state, const Occupants& occupants, const Style& style);

/// The JSON at a pointer, which may go on into a set or a value taken whole. An empty root is `{}`.
[[nodiscard]] std::optional<Json> find_json(const State& state, const Pointer& pointer, const Style& style);

// As `Document`'s calls of these names.
[[nodiscard]] std::vector<Value> get(const State& state, std::string_view path, Syntax syntax);
[[nodiscard]] Json to_json(const State& state, std::string_view path, OnConflict policy, Syntax syntax);
[[nodiscard]] std::size_t size(const State& state, std::string_view path, Unit unit);
[[nodiscard]] std::vector<Conflict> conflicts(const State& state, std::string_view path, Syntax syntax);

/// Adds the slot's conflicts. Only overlaps can be several of a kind. Those in a text are its margin's.
void add_conflicts(const State& state, const Node& slot, Syntax syntax, std::vector<Conflict>& out);
/// How many that would add. It renders none.
[[nodiscard]] std::size_t count_conflicts(const Node& slot);
void sort_conflicts(std::vector<Conflict>& conflicts);
/// The list or text that positions at a slot refer to. Throws `Error` (wrong_kind) if there is neither.
[[nodiscard]] Occupant sequence_at(const Node& slot, std::string_view path);
[[nodiscard]] Measure measure_of(Unit unit) noexcept;

}  // namespace aunar::detail
