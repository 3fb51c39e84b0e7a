#pragma once

#include <aunar/document/document.hpp>

namespace aunar::fuzz {

/// Checks that a replica which loads the document's bytes has its state and reads as it does.
void check_reloads(const Document& document);

/// Runs `change`, and checks that its events take the old view of `document` to the new one.
void check_events(Document& document, FunctionRef<void()> change);

/// Edits the containers, settles the conflicts and undoes some of that, and checks that a peer follows.
/// With `predictable`, no fact names a dot of this writer's, so each edit must also read as it was made.
void check_edits(Document& document, bool predictable);

}  // namespace aunar::fuzz
