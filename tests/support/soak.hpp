#pragma once

#include <cstdlib>

/// Whether a test is to run in full, as under `scripts/soak`, and not only its quick share.
inline bool soaking() {
  static const bool full = std::getenv("AUNAR_SOAK") != nullptr;  // NOLINT(concurrency-mt-unsafe): it is never set.
  return full;
}
