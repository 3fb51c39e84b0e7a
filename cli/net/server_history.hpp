#pragma once

#include "command.hpp"

#include <aunar/document/history.hpp>

namespace aunar::cli {

/// Adds the flags that `server_history` reads.
void add_server_history_parameters(Command& command);

/// What the server at --from keeps of the document that --doc names. STORE neither sends nor takes in anything.
[[nodiscard]] History server_history(const Arguments& arguments);

}  // namespace aunar::cli
