#pragma once

#include <aunar/error.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

namespace aunar::detail {

/// An immutable string of bytes in half the room of a `std::string`. Up to fifteen need no allocation, which covers
/// most keys and values.
class SmallString {
 public:
  SmallString() noexcept = default;
  explicit SmallString(std::string_view bytes) { std::ranges::copy(bytes, allocate(bytes.size())); }
  /// One byte that says what follows, then that.
  SmallString(std::uint8_t tag, std::string_view rest) {
    char* const bytes = allocate(rest.size() + 1);
    bytes[0] = static_cast<char>(tag);
    std::ranges::copy(rest, bytes + 1);
  }
  SmallString(const SmallString& other) : room_(other.room_) {
    if (other.on_heap()) std::ranges::copy(other.view(), allocate(other.view().size()));
  }
  SmallString(SmallString&& other) noexcept : room_(std::exchange(other.room_, {})) {}
  SmallString& operator=(SmallString other) noexcept {
    std::swap(room_, other.room_);
    return *this;
  }
  ~SmallString() {
    if (on_heap()) delete[] heap();
  }

  [[nodiscard]] std::string_view view() const noexcept {
    if (!on_heap()) return {room_.data(), static_cast<std::size_t>(room_.back())};
    std::uint32_t size = 0;
    std::memcpy(&size, room_.data() + sizeof(char*), sizeof size);
    return {heap(), size};
  }
  [[nodiscard]] std::uint8_t tag() const noexcept { return static_cast<std::uint8_t>(on_heap() ? *heap() : room_[0]); }
  [[nodiscard]] std::string_view rest() const noexcept { return view().substr(1); }

  bool operator==(const SmallString& other) const noexcept {
    return on_heap() ? view() == other.view() : std::memcmp(room_.data(), other.room_.data(), room_.size()) == 0;
  }
  auto operator<=>(const SmallString& other) const noexcept { return view() <=> other.view(); }

 private:
  static constexpr char heap_mark = 16;

  [[nodiscard]] bool on_heap() const noexcept { return room_.back() == heap_mark; }
  [[nodiscard]] char* heap() const noexcept {
    char* bytes = nullptr;
    std::memcpy(static_cast<void*>(&bytes), room_.data(), sizeof bytes);
    return bytes;
  }

  char* allocate(std::size_t size) {
    if (size < room_.size()) {
      room_.back() = static_cast<char>(size);
      return room_.data();
    }
    if (size > std::numeric_limits<std::uint32_t>::max()) {
      throw Error(ErrorCode::limit, "a key or value is larger than the limit of 4 GiB");
    }
    char* const bytes = new char[size];
    const auto narrow = static_cast<std::uint32_t>(size);
    std::memcpy(room_.data(), static_cast<const void*>(&bytes), sizeof bytes);
    std::memcpy(room_.data() + sizeof bytes, &narrow, sizeof narrow);
    room_.back() = heap_mark;
    return bytes;
  }

  // The bytes, zeros and their number; or a pointer, a size and `heap_mark`.
  alignas(char*) std::array<char, 16> room_{};
};

}  // namespace aunar::detail
