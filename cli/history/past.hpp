#pragma once

#include "command.hpp"

#include <aunar/document/history.hpp>

// Where the commands that read past states find them: in STORE, or at the server that --from names.

namespace aunar::cli {

inline const Parameter at_parameter{"[--at WHEN]",
                                    "as it was at an id of `aunar log`, a label, a time, or an age such as 3d"};

/// Adds --from and the flags of its link, in a build that has servers.
[[nodiscard]] Command with_server_flags(Command command);

/// Of the document that --doc names.
[[nodiscard]] History history_of(const Arguments& arguments);

/// Lends that document as it is or, with --at, as it was. `read` keeps to `path`.
void read_document(const Arguments& arguments, std::string_view path, FunctionRef<void(const Document&)> read);

}  // namespace aunar::cli
