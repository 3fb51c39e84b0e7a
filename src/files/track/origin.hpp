#pragma once

#include <span>

#include "files/text/json_text.hpp"
#include "files/track/sighting.hpp"

namespace aunar::detail {

struct Origin {
  std::size_t index = 0;
  /// The file says just what an older state did, so it takes back what was written since.
  bool reverts = false;
};

/// Which of a file's recent states, the newest last, an editor made this one from. An editor that has not read the
/// newest saves the file without the changes in that, and they must not be taken for undone. So it is an older one if
/// the file lacks more of what changed since than it has, and differs from that one too.
[[nodiscard]] Origin find_origin(std::span<const Sighting> recent, const JsonText& file,
                                 std::span<const std::string> record_keys);

}  // namespace aunar::detail
