#pragma once

#include <aunar/codec/digest.hpp>

namespace aunar::detail {

/// Hashes any number of entries in little memory: whenever the bytes written have passed 64 KiB at the end of an
/// entry, their digest takes their place.
class HashChain : public ByteWriter {
 public:
  void end_entry() {
    if (size() < std::size_t{64} << 10) return;
    const Digest link = digest();
    clear();
    raw(link.bytes);
  }
  [[nodiscard]] Digest digest() const { return Digest::of(view()); }
};

}  // namespace aunar::detail
