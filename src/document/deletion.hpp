#pragma once

#include "document/state/state.hpp"

// The deletion of a document is only dots in its context, all in the lane of removals. So nothing can take it back, and
// release 1.0 relays it, and removes what it covers.
//
// Beside the one dot that says so, each writer has two counts, as that many dots of a derived writer. One is how many
// of its facts a deleter had seen, which tells a late edit. The other is how many have been dropped, so that a replica
// of 1.0 which still holds a late one has another version, and is sent its removal.

namespace aunar::detail {

[[nodiscard]] bool has_deletion(const Context& context) noexcept;
[[nodiscard]] bool has_deletion(const Ranges& dots) noexcept;
/// Whether it also counts all its facts as dropped. Then a state at this version holds none, in any release.
[[nodiscard]] bool has_settled_deletion(const Context& context);
/// The dots by which a replica at this version deletes the document.
[[nodiscard]] Ranges deletion_of(const Context& context);
/// Removes every fact, as part of an open change that has added these dots, and adds to those what a deletion needs.
void carry_out_deletion(State& state, Ranges& added);
/// The writers of a state's facts that a deletion with these dots has not seen.
[[nodiscard]] std::vector<Writer> late_writers(const Context& context, const Ranges& deletion);

}  // namespace aunar::detail
