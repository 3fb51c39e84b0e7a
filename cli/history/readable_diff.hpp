#pragma once

#include <aunar/document/document.hpp>

#include <string>

namespace aunar::cli {

/// What the operations of a patch do to `state`, for a person: each path, and under it what goes and what comes.
[[nodiscard]] std::string readable_diff(Document state, const Json& operations);

}  // namespace aunar::cli
