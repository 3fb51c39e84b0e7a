#pragma once

#include "document/facts/facts.hpp"

namespace aunar::detail {

/// Reads the commonest delta in one straight pass: a few short keys, a text, and one span that is typed or deleted.
/// `facts` has the context, and `in` what follows it. Anything else, sound or not, is left to the decoder: then this
/// returns false with `facts` as they were, or throws as the decoder would.
[[nodiscard]] bool read_keystroke(ByteReader in, Facts& facts);

}  // namespace aunar::detail
