#pragma once

#include <aunar/document/event.hpp>

namespace aunar::fuzz {

/// Applies an edit of an event whose positions count UTF-8 bytes.
inline void apply_edit(Json& view, const Edit& edit) {
  if (edit.kind == EditKind::splice) {
    view.at(Json::json_pointer(edit.path))
        .get_ref<std::string&>()
        .replace(edit.at, edit.deleted, edit.value.get_ref<const std::string&>());
  } else if (edit.kind == EditKind::remove && edit.path.empty()) {
    view = Json::object();
  } else {
    view = view.patch(Json::array({to_patch(edit)}));
  }
}

}  // namespace aunar::fuzz
