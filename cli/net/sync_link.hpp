#pragma once

#include "command.hpp"

#include <aunar/function_ref.hpp>
#include <aunar/store/store.hpp>

namespace aunar::cli {

/// Runs `sync` with a TARGET that is a URL or a folder. `report` is given the bytes that a round sent and received.
void sync_over_link(const Arguments& arguments, FunctionRef<void(const Store&, std::uint64_t, std::uint64_t)> report);

}  // namespace aunar::cli
