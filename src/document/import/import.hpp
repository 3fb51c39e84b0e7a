#pragma once

#include <aunar/document/reading.hpp>

#include "document/edit/editor.hpp"

namespace aunar::detail {

/// As `Transaction::import_json` and `import_changes`, at a slot. They consume `json`.
void import_json(Editor& editor, Node& slot, Json& json, Syntax syntax);
void import_changes(Editor& editor, Node& slot, const Json& base, Json& json, Syntax syntax);

}  // namespace aunar::detail
