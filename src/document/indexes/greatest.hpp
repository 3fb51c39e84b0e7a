#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace aunar::detail {

/// The greatest of a multiset of numbers, which mostly come in rising order and go in any. A number that goes is only
/// noted, until it is the greatest or half of them have gone. Each call is O(log n), amortized.
class Greatest {
 public:
  /// It is 0 if there is none.
  [[nodiscard]] std::uint64_t value() const noexcept { return added_.empty() ? 0 : added_.front(); }

  void add(std::uint64_t number) {
    if (gone_.capacity() <= added_.size()) gone_.reserve(2 * (added_.size() + 1));
    added_.push_back(number);
    std::ranges::push_heap(added_);
  }

  void remove(std::uint64_t number) noexcept {
    gone_.push_back(number);
    std::ranges::push_heap(gone_);
    while (!gone_.empty() && gone_.front() == added_.front()) {
      for (std::vector<std::uint64_t>* const heap : {&added_, &gone_}) {
        std::ranges::pop_heap(*heap);
        heap->pop_back();
      }
    }
    if (2 * gone_.size() > added_.size()) forget_gone();
  }

 private:
  void forget_gone() noexcept {
    // Falling order is a heap too.
    std::ranges::sort(added_, std::greater());
    std::ranges::sort(gone_);
    std::erase_if(added_, [&](std::uint64_t number) {
      const bool is_gone = !gone_.empty() && gone_.back() == number;
      if (is_gone) gone_.pop_back();
      return is_gone;
    });
  }

  /// Both are heaps.
  std::vector<std::uint64_t> added_;
  std::vector<std::uint64_t> gone_;
};

}  // namespace aunar::detail
