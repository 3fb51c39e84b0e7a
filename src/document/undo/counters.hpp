#pragma once

#include "document/undo/record.hpp"

// Reverting a transaction in a counter. Any number of replicas may revert the same removal or reset.

namespace aunar::detail {

/// Removes the floors and tallies that the transaction wrote, and takes back its increments if they still count.
/// A redo makes its increments again in any case.
void take_back_counts(Editor& editor, Node& counter, const Reversal& reversal, UndoStack from);

/// Brings back the tallies and floors that it removed. A tally comes back under a derived writer, with a floor that
/// cancels as much of the original. So a peer's later increments count, and its earlier ones count once.
void bring_back_counts(Editor& editor, Node& counter, const Reversal& reversal, UndoStack from);

}  // namespace aunar::detail
