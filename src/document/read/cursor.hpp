#pragma once

#include <aunar/document/position.hpp>

#include <optional>

#include "document/state/state.hpp"

namespace aunar::detail {

// As `Document::cursor` and `Document::locate`.
[[nodiscard]] Cursor make_cursor(const State& state, std::string_view path, std::size_t index, Stick stick, Unit unit);
[[nodiscard]] std::optional<Position> locate(const State& state, const Cursor& cursor, Unit unit);

}  // namespace aunar::detail
