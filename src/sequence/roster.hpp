#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace aunar::detail {

/// Gives objects small numbers, so that a link to one takes four bytes. It does not own them.
template <class T>
class Roster {
 public:
  [[nodiscard]] T& operator[](std::uint32_t number) const noexcept { return *all_[number]; }
  [[nodiscard]] std::size_t size() const noexcept { return all_.size() - free_.size(); }

  [[nodiscard]] std::uint32_t add(T& object) {
    if (free_.empty()) {
      // So that `remove` needs no memory.
      if (free_.capacity() == all_.size()) free_.reserve(std::max<std::size_t>(2, 2 * all_.size()));
      all_.push_back(&object);
      return static_cast<std::uint32_t>(all_.size() - 1);
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    all_[number] = &object;
    return number;
  }

  void remove(std::uint32_t number) noexcept {
    free_.push_back(number);
    if (size() == 0) *this = {};
  }

 private:
  std::vector<T*> all_;
  std::vector<std::uint32_t> free_;
};

}  // namespace aunar::detail
