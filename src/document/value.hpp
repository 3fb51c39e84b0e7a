#pragma once

#include <nlohmann/json_fwd.hpp>

#include <compare>
#include <string>

#include "document/fact.hpp"

// A value is held as its canonical bytes: a tag and what follows it. Values are equal when those are.

namespace aunar::detail {

/// Throws `Error` for what no document can hold `depth` containers down: NaN, bad UTF-8, nesting past the limit.
[[nodiscard]] Payload encode_value(const nlohmann::json& value, std::size_t depth);
[[nodiscard]] nlohmann::json decode_value(std::string_view value);
/// Throws `Error` unless `encode_value` could have written this.
void check_value(std::string_view value, std::size_t depth);
/// Canonical order.
[[nodiscard]] bool value_precedes(std::string_view left, std::string_view right) noexcept;

/// Throws `Error` (limit) if so many containers may not lie inside one another.
void check_nesting(std::size_t containers);
/// Throws `Error` (invalid_input), naming `what`, unless this is UTF-8.
void check_utf8(std::string_view text, std::string_view what);

}  // namespace aunar::detail
