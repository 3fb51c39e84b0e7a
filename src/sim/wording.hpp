#pragma once

#include <aunar/sim/failure.hpp>

#include <string>

namespace aunar::sim::detail {

/// "A" to "Z", then "A2" and so on.
[[nodiscard]] std::string replica_name(std::size_t replica);
/// Such as "my-set breaks a law: idempotence".
[[nodiscard]] std::string headline(const Failure& failure);
/// The seed, the run, and how far the history was shrunk.
[[nodiscard]] std::string provenance(const Failure& failure);

}  // namespace aunar::sim::detail
