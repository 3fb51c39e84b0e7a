// Histories of 40 events over the observed-remove set, with every check on, as `aunar sim or-set` runs them.

#include <aunar/sim/sim.hpp>

#include "bench.hpp"
#include "models/catalogue.hpp"

namespace aunar::bench {
namespace {

void run_simulator() {
  constexpr std::size_t runs = 1000;
  const sim::AnySubject& subject = sim::subjects::find_entry("or-set")->subject;
  std::vector<double> rates;
  for (std::uint64_t seed = 1; seed < 21 * runs; seed += runs) {
    const auto simulate = [&] { check(!sim::find_failure(subject, {.runs = runs, .seed = seed}), "every run passes"); };
    rates.push_back(runs / seconds(simulate));
  }
  report("histories_per_second", median(rates), at_least(10'000));
}

const Workload simulator{"simulator", run_simulator};

}  // namespace
}  // namespace aunar::bench
