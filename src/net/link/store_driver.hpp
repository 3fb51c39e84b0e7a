#pragma once

#include "net/link/link_control.hpp"

namespace aunar::detail {

/// Whether a target is a file, and so can only be a store.
[[nodiscard]] bool is_store_target(std::string_view target);
[[nodiscard]] std::unique_ptr<Driver> store_driver(std::filesystem::path path);

}  // namespace aunar::detail
