#pragma once

#include "document/edit/editor.hpp"
#include "files/merge/weave.hpp"
#include "files/text/layout.hpp"

// The notes by which a document carries the form of a tracked file: the order of each map's keys, and the layout.
// Where the keys are sorted and the layout is the usual one, there are none.

namespace aunar::detail {

/// The order of a map's keys, as indexes of `keys`, which are sorted. Those that no note names stand as in `in_file`.
[[nodiscard]] ItemOrder order_keys(const Node& map, std::span<const std::string> keys,
                                   std::span<const std::string> in_file);
[[nodiscard]] Layout noted_layout(const Node& root);

/// Notes what changed in a file's form. Call it once its values are imported. `base` is null on first use.
void note_form(Editor& editor, const JsonText* base, const JsonText& file, std::span<const std::string> record_keys);

}  // namespace aunar::detail
