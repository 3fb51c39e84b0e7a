#pragma once

#include <aunar/document/reading.hpp>

#include <optional>
#include <string_view>

// Ids, times and ages, as people write them.

namespace aunar::detail {

/// Digits alone. Too many give an id that no entry has.
[[nodiscard]] std::optional<std::uint64_t> parse_id(std::string_view text) noexcept;
/// A whole number and one of the units `s`, `m`, `h`, `d`, `w` and `y`, which is 365 days.
[[nodiscard]] std::optional<std::chrono::milliseconds> parse_age(std::string_view text) noexcept;
[[nodiscard]] bool starts_as_a_date(std::string_view text) noexcept;
/// An RFC 3339 time, a date or an age. Throws `Error` (invalid_input) for other text that starts as a date does.
[[nodiscard]] std::optional<Time> parse_time(std::string_view text, Time now);

}  // namespace aunar::detail
