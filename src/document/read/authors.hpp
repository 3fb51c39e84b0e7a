#pragma once

#include <aunar/document/position.hpp>
#include <aunar/document/reading.hpp>

#include "document/read/view.hpp"

// Who wrote what a reader sees.

namespace aunar::detail {

/// Gives a value the author and the time of this dot, unless it has later ones.
void date(Value& value, const State& state, Dot dot);
/// Gives each value the writers of its occupant, and of any equal container that therefore does not show, with the
/// author and the time of the latest.
void credit(const State& state, const Occupants& occupants, Sight sight, std::vector<Value>& values);

/// As `Document::blame`.
[[nodiscard]] std::vector<Blame> blame(const State& state, std::string_view path, Measure measure);

}  // namespace aunar::detail
