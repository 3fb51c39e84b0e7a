#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace aunar::detail {

/// Items laid end to end, with a bit for each at which a run starts. Counting bits finds the run of any item in O(1).
class RunStarts {
 public:
  explicit RunStarts(std::uint64_t items) : words_((items / 64) + 1) {}

  void add(std::uint64_t offset) noexcept { words_[offset / 64] |= std::uint64_t{1} << (offset % 64); }
  /// The first after `offset`. There is one.
  [[nodiscard]] std::uint64_t after(std::uint64_t offset) const noexcept {
    std::size_t word = offset / 64;
    std::uint64_t bits = words_[word] & (~std::uint64_t{1} << (offset % 64));
    while (bits == 0) bits = words_[++word];
    return (std::uint64_t{word} * 64) + static_cast<unsigned>(std::countr_zero(bits));
  }
  /// Call it after the last `add`, and before `run_at`. Returns how many there are.
  std::uint32_t count() {
    std::uint32_t total = 0;
    counts_.reserve(words_.size());
    for (const std::uint64_t word : words_) counts_.push_back(std::exchange(total, total + std::popcount(word)));
    return total;
  }
  [[nodiscard]] std::uint32_t run_at(std::uint64_t offset) const noexcept {
    return counts_[offset / 64] + std::popcount(words_[offset / 64] << (63 - (offset % 64))) - 1U;
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace aunar::detail
