#pragma once

#include <aunar/sim/history.hpp>

#include "sim/run.hpp"

namespace aunar::sim::detail {

/// A history that still fails, with as few events, as few replicas and as small values as local changes can reach.
/// `history` breaks `law`. The result may break another.
[[nodiscard]] History shrink_history(Runner& runner, History history, Law law);

}  // namespace aunar::sim::detail
