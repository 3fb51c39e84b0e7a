#pragma once

#include <aunar/sim/sim.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace aunar::sim::subjects {

struct Entry {
  AnySubject subject;
  /// What it is or, if it is broken, what is wrong with it.
  std::string about;
  bool broken = false;
};

/// Aunar's own types, then the broken ones that show what the simulator catches.
[[nodiscard]] const std::vector<Entry>& catalogue();
/// Null if no subject has that name.
[[nodiscard]] const Entry* find_entry(std::string_view name);

// The parts of the catalogue, each defined by the file of its name.
[[nodiscard]] std::vector<Entry> plain();
[[nodiscard]] std::vector<Entry> causal();
[[nodiscard]] std::vector<Entry> broken();

}  // namespace aunar::sim::subjects
