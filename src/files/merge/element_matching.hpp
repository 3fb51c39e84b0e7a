#pragma once

#include "document/import/pairing.hpp"
#include "files/text/json_text.hpp"

namespace aunar::detail {

/// `pair_elements` for two arrays as they are written. It leaves the hashes out, and takes no memory for the inside of
/// long stretches that are the same in both.
[[nodiscard]] Pairing match_elements(std::span<const Written> old_elements, std::span<const Written> new_elements,
                                     std::span<const std::string> keys, Length length = Length::stays);

}  // namespace aunar::detail
