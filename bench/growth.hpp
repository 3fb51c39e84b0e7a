#pragma once

// Shows whether a cost grows faster than its job.

#include "bench.hpp"

#include <aunar/function_ref.hpp>

#include <map>
#include <string>

namespace aunar::bench {

/// Times one named step of a job. The step's work should be in proportion to the job's size.
using TimeStep = FunctionRef<void(const std::string& name, FunctionRef<void()> step)>;

/// Runs `job` at a tenth of `size` and then at `size`. Reports each step's time in the second run, and its ratio to
/// the first. That is 10 for a linear cost, and 100 for a quadratic one.
inline void at_two_sizes(std::size_t size, FunctionRef<void(std::size_t size, TimeStep time)> job) {
  std::map<std::string, double> small;
  job(size / 10, [&](const std::string& name, FunctionRef<void()> step) { small[name] = cpu_seconds(step); });
  job(size, [&](const std::string& name, FunctionRef<void()> step) {
    const double large = cpu_seconds(step);
    report(name + "_seconds", large);
    report(name + "_growth_ratio", large / small.at(name), at_most(10 * flat_time));
  });
}

}  // namespace aunar::bench
