#pragma once

#include <aunar/codec/bytes.hpp>

#include "files/track/sighting.hpp"

namespace aunar::detail {

/// What a store remembers of a file that it tracks.
struct TrackRecord {
  /// The file as its owner last saved it, and as it has been written since. An editor may hold any of them.
  /// Empty before the first look.
  std::vector<Sighting> recent;
  /// What is in the draft, and may or may not have taken the file's place.
  std::optional<Sighting> pending;

  /// Makes it the newest, and forgets the oldest but the first once there are too many.
  void add(Sighting sighting);

  [[nodiscard]] Bytes encode() const;
  /// Throws `Error`: damaged or newer_format.
  [[nodiscard]] static TrackRecord decode(ByteView bytes);
};

}  // namespace aunar::detail
