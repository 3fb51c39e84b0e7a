#pragma once

#include "command.hpp"

#include <span>

namespace aunar::cli {

/// A script that completes these commands, their options and their choices. `shell` is bash, zsh or fish.
[[nodiscard]] std::string completion_script(std::string_view shell, std::span<const Command> commands);

}  // namespace aunar::cli
