#pragma once

#include <aunar/sim/history.hpp>

namespace aunar::sim::detail {

/// Throws `Error` (invalid_input) unless a history may have this many replicas and events.
void check_bounds(std::size_t replicas, std::size_t events);

}  // namespace aunar::sim::detail
