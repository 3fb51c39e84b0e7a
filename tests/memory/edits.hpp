#pragma once

#include <aunar/document/document.hpp>

#include <functional>
#include <string>
#include <vector>

namespace aunar::testing {

/// A document with every kind of container, a conflict, remains, moved elements, and texts and lists of many runs.
[[nodiscard]] Delta furnished_state(unsigned seed);

/// An edit that suits such a document, whichever of the others came before. `pick` chooses its places and values.
struct NamedEdit {
  std::string name;
  std::function<void(Transaction&, unsigned pick)> make;
};
[[nodiscard]] const std::vector<NamedEdit>& edits();

/// A replica of `state` that writes as `writer`, with a clock that stands still.
[[nodiscard]] Document replica_of(const Delta& state, Writer writer);

}  // namespace aunar::testing
