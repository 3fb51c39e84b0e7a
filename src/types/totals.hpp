#pragma once

#include <aunar/causal/version_vector.hpp>

#include <cstdint>

namespace aunar::detail {

/// Throws `Error` (limit) if a counter's value does not fit.
[[nodiscard]] std::int64_t narrowed(Wide value);
/// Throws `Error` (invalid_input) if an edit's amount is negative.
std::uint64_t checked_amount(std::int64_t amount);

}  // namespace aunar::detail
