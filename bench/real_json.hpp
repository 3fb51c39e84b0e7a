#pragma once

// The browser compatibility data of MDN, which `scripts/bench` fetches, and repeats for a larger scale.

#include "bench.hpp"

#include <cstdlib>
#include <string>

namespace aunar::bench {

inline constexpr std::string_view real_json_probe = "/browsers/firefox/name";

/// How many times the file's size an import may take in memory, with the file's own text.
inline const Target peak_to_file = at_most(5);

inline std::string real_json_file() {
  const char* file = std::getenv("AUNAR_BENCH_JSON");  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  if (file == nullptr) skip("AUNAR_BENCH_JSON names no file");
  return file;
}

}  // namespace aunar::bench
