#pragma once

#include <aunar/limits.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace aunar {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

[[nodiscard]] inline ByteView as_bytes(std::string_view text) noexcept { return std::as_bytes(std::span(text)); }
[[nodiscard]] inline std::string_view as_chars(ByteView bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Appends numbers and strings to a buffer. `ByteReader` reads them back.
class ByteWriter {
 public:
  void byte(std::uint8_t value) { *extend(1) = std::byte{value}; }
  /// Seven bits a byte, lowest first (LEB128).
  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte(static_cast<std::uint8_t>(value | 0x80));
    byte(static_cast<std::uint8_t>(value));
  }
  /// A varint of 0, -1, 1, -2… counted as 0, 1, 2, 3…
  void signed_varint(std::int64_t value) {
    varint((static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
  }
  /// Eight bytes, lowest first.
  void fixed64(std::uint64_t value);
  /// The bytes alone.
  void raw(ByteView bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  /// A length, then the bytes.
  void sized(ByteView bytes) {
    varint(bytes.size());
    raw(bytes);
  }
  void string(std::string_view text) { sized(as_bytes(text)); }

  void reserve(std::size_t size) { room_.reserve(size); }
  void clear() noexcept { size_ = 0; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] ByteView view() const noexcept { return {room_.data(), size_}; }
  [[nodiscard]] Bytes take() && noexcept {
    room_.resize(std::exchange(size_, 0));
    return std::move(room_);
  }

 private:
  std::byte* extend(std::size_t count) {
    if (size_ + count > room_.size()) make_room(count);
    return room_.data() + std::exchange(size_, size_ + count);
  }
  void make_room(std::size_t count);

  /// The first `size_` bytes have been written.
  Bytes room_;
  std::size_t size_ = 0;
};

/// Reads what `ByteWriter` wrote, from bytes that it does not own. Each call throws `Error` (damaged), with the
/// position, if the bytes end early or are not in their shortest form.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(ByteView bytes) noexcept : bytes_(bytes) {}
  /// It holds the bytes, and what is decoded from them, to the limit for one input.
  ByteReader(ByteView bytes, const Limits& limits) : bytes_(bytes), limit_(limits.max_input_bytes) {
    spend(bytes.size());
  }

  std::uint8_t byte() {
    if (done()) fail("it ends too soon");
    return static_cast<std::uint8_t>(bytes_[position_++]);
  }
  std::uint64_t varint() {
    const std::uint8_t first = byte();
    return first < 0x80 ? first : long_varint(first);
  }
  std::int64_t signed_varint() {
    const std::uint64_t value = varint();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  std::uint64_t fixed64();
  ByteView raw(std::uint64_t size) {
    if (size > remaining()) fail("a length runs past the end");
    position_ += size;
    return bytes_.subspan(position_ - size, size);
  }
  ByteView sized() { return raw(varint()); }
  std::string_view string() { return as_chars(sized()); }
  ByteView rest() { return raw(remaining()); }
  /// A number of entries that take at least `entry_size` bytes each, so it is safe to loop on or to allocate for.
  /// It spends what a container takes for so many.
  std::size_t count(std::size_t entry_size = 1);
  /// Counts memory that decoding takes, where a few bytes stand for many. Throws `Error` (limit) past the limit.
  void spend(std::size_t bytes) {
    if (bytes > limit_ - spent_) refuse_size();
    spent_ += bytes;
  }
  /// The limits for decoding a part of these bytes by itself: its own size, and all that has not been spent.
  [[nodiscard]] Limits limits_for(ByteView part) const noexcept {
    return {limit_ - spent_ + std::min(spent_, part.size())};
  }

  [[nodiscard]] std::size_t remaining() const noexcept { return bytes_.size() - position_; }
  [[nodiscard]] bool done() const noexcept { return position_ == bytes_.size(); }
  void expect_done() const {
    if (!done()) fail("bytes follow the end");
  }
  /// Throws `Error` (damaged) with `cause` and the position.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::uint64_t long_varint(std::uint8_t first);
  [[noreturn]] void refuse_size() const;

  ByteView bytes_;
  std::size_t position_ = 0;
  std::size_t limit_ = SIZE_MAX;
  std::size_t spent_ = 0;
};

}  // namespace aunar
