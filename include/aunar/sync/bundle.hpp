#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/limits.hpp>

#include <functional>
#include <map>
#include <string>

namespace aunar {

/// What a replica has of each of its documents.
struct Summary {
  /// By name, each document's encoded version.
  std::map<std::string, Bytes, std::less<>> versions;

  /// Canonical, versioned and checksummed.
  [[nodiscard]] Bytes encode() const;
  /// Throws `Error`: damaged, newer_format, wrong_kind or limit.
  [[nodiscard]] static Summary decode(ByteView bytes, const Limits& limits = {});
  bool operator==(const Summary&) const = default;
};

/// Documents on their way to another replica: each whole, or as its changes since a version.
struct Bundle {
  struct Part {
    /// The encoded version that a replica must cover before it merges `state`. Empty if any replica may.
    Bytes base;
    /// An encoded delta or state. It is checked when it is merged.
    Bytes state;

    bool operator==(const Part&) const = default;
  };

  /// By document's name.
  std::map<std::string, Part, std::less<>> parts;

  /// Canonical, versioned and checksummed.
  [[nodiscard]] Bytes encode() const;
  /// Throws `Error`: damaged, newer_format, wrong_kind or limit.
  [[nodiscard]] static Bundle decode(ByteView bytes, const Limits& limits = {});
  bool operator==(const Bundle&) const = default;
};

}  // namespace aunar
