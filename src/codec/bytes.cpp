#include <aunar/codec/bytes.hpp>
#include <aunar/error.hpp>

#include <algorithm>
#include <bit>
#include <string>

namespace aunar {

void ByteWriter::fixed64(std::uint64_t value) {
  static_assert(std::endian::native == std::endian::little);
  raw(std::as_bytes(std::span(&value, 1)));
}

// The vector's capacity doubles. Its size keeps only a little ahead, so that memory is touched when it is needed.
void ByteWriter::make_room(std::size_t count) {
  const std::size_t needed = size_ + count;
  if (needed > room_.capacity()) room_.reserve(std::max({needed, 2 * room_.capacity(), std::size_t{64}}));
  room_.resize(std::min(needed + 4096, room_.capacity()));
}

std::uint64_t ByteReader::long_varint(std::uint8_t first) {
  std::uint64_t value = first & 0x7fU;
  for (int shift = 7;; shift += 7) {
    const std::uint64_t next = byte();
    if (shift == 63 && next > 1) fail("a number has more than 64 bits");
    if (next == 0) fail("a number is not in its shortest form");
    value |= (next & 0x7f) << shift;
    if (next < 0x80) return value;
  }
}

std::uint64_t ByteReader::fixed64() {
  std::uint64_t value = 0;
  std::memcpy(&value, raw(sizeof value).data(), sizeof value);
  return value;
}

std::size_t ByteReader::count(std::size_t entry_size) {
  constexpr std::size_t memory_for_entry = 64;
  const std::uint64_t entries = varint();
  if (entries > remaining() / entry_size) fail("a count is larger than what follows it");
  spend(entries * memory_for_entry);
  return entries;
}

void ByteReader::refuse_size() const {
  throw Error(ErrorCode::limit, "decoded, the input passes the limit of " + std::to_string(limit_) + " bytes");
}

void ByteReader::fail(std::string_view cause) const {
  throw Error(ErrorCode::damaged, "damaged data at byte " + std::to_string(position_) + ": " + std::string(cause));
}

}  // namespace aunar
