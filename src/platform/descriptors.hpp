#pragma once

#include <cstdio>

namespace aunar::detail {

[[nodiscard]] bool is_terminal(std::FILE* stream) noexcept;

/// Lets this process hold as many sockets as the system allows. The usual soft limit is 1024.
void allow_many_sockets() noexcept;

}  // namespace aunar::detail
