#pragma once

#include <aunar/document/transaction.hpp>

#include "document/edit/editor.hpp"
#include "files/text/json_text.hpp"
#include "files/track/sighting.hpp"

namespace aunar::detail {

/// Applies what changed between two states of a file, to its values and to its form. A change at a pin settles that
/// conflict. With no `base` it removes nothing, so what the document has otherwise becomes a conflict.
void import_file(Editor& editor, const Sighting* base, const JsonText& file, const ImportOptions& options);

/// Where several people inserted the very same element, keeps one. A file has no way to say that.
void settle_equal_overlaps(Editor& editor);

}  // namespace aunar::detail
