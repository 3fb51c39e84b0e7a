#pragma once

#include "command.hpp"

#include <span>

namespace aunar::cli {

/// Matches `words` to a command's parameters, or gives nothing if they ask for help. Throws `UsageError`.
[[nodiscard]] std::optional<Arguments> parse_arguments(const Command& command, std::span<const std::string> words);

}  // namespace aunar::cli
