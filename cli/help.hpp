#pragma once

#include "command.hpp"

#include <span>

namespace aunar::cli {

/// Commands that `aunar --help` lists under one heading.
struct Section {
  std::string heading;
  std::vector<Command> commands;
};

[[nodiscard]] std::string overview(std::span<const Section> sections);
/// The command with its operands and required options, on one line.
[[nodiscard]] std::string usage_line(const Command& command);
[[nodiscard]] std::string help_page(const Command& command);

}  // namespace aunar::cli
