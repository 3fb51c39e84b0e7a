#pragma once

#include "command.hpp"

#include <aunar/net/link.hpp>

// What `sync`, `serve --peer` and `--from` have in common.

namespace aunar::cli {

/// Add the flags that `link_options` reads: those for a server, or all.
void add_server_parameters(Command& command);
void add_link_parameters(Command& command);

/// Throws `UsageError` for one of those flags, other than `--timeout`, that none of `targets` has a use for.
void refuse_idle_flags(const Arguments& arguments, const std::vector<std::string>& targets);

/// From those flags and AUNAR_TOKEN. Warnings go to standard error.
[[nodiscard]] LinkOptions link_options(const Arguments& arguments);
/// The key that `--key-file` names, if it was given.
[[nodiscard]] std::optional<Key> key_of(const Arguments& arguments);

/// A token from the environment, or nothing if it is unset or empty.
[[nodiscard]] std::string token_in(const char* variable);

/// A flag's whole seconds, from 1 to a day.
[[nodiscard]] std::chrono::milliseconds seconds_in(const Arguments& arguments, std::string_view flag,
                                                   std::chrono::milliseconds fallback);

}  // namespace aunar::cli
