#pragma once

#include "document/read/render.hpp"

namespace aunar::detail {

/// As `Document::to_json_text`.
[[nodiscard]] std::string to_json_text(const State& state, std::string_view path, const Style& style,
                                       std::size_t indent);

}  // namespace aunar::detail
