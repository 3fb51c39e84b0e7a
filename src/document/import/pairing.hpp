#pragma once

#include "document/import/identity.hpp"
#include "document/import/subsequence.hpp"

namespace aunar::detail {

/// Which element of a new array each of an old one has become.
struct Pairing {
  /// It need not be in order. In doubt an element stays unmatched: it is better to report an edit to a removed record
  /// than to put it in the wrong one.
  Matching to_new;
  /// For an unmatched element, the unmatched new one that it most resembles, if any.
  Matching resembles;
  Identity identity;
  std::vector<std::uint64_t> old_hashes;
  std::vector<std::uint64_t> new_hashes;
};

/// Whether an array of numbers that keeps its length may be a tuple. It is none if another side has changed that.
enum class Length : bool { stays, varies };

/// docs/importing.md has the rules. `keys` are the user's. O(n log n) in the size of both.
[[nodiscard]] Pairing pair_elements(const Json& old_array, const Json& new_array, std::span<const std::string> keys,
                                    Length length = Length::stays);

}  // namespace aunar::detail
