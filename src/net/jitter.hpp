#pragma once

#include <aunar/causal/dot.hpp>

#include <chrono>

namespace aunar::detail {

/// Between half of `time` and all of it, so that clients that failed together do not all come back at once.
[[nodiscard]] inline std::chrono::milliseconds jittered(std::chrono::milliseconds time) {
  return time - std::chrono::milliseconds(random_writer() % static_cast<std::uint64_t>(time.count() / 2 + 1));
}

}  // namespace aunar::detail
