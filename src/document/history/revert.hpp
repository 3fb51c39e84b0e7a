#pragma once

#include "document/edit/editor.hpp"

namespace aunar::detail {

/// As `Transaction::revert`.
void revert_to(Editor& editor, std::string_view path, const State& past);

}  // namespace aunar::detail
