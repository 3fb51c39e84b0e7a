#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

namespace aunar::sim {

/// A seeded source of numbers (SplitMix64, by Steele, Lea and Flood). Unlike the standard distributions, it gives the
/// same results with every compiler and standard library, so a seed replays anywhere. It is not for secrets.
class Random {
 public:
  explicit Random(std::uint64_t seed) noexcept : state_(seed) {}

  std::uint64_t next() noexcept {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  /// From 0 to `bound` - 1, or 0 if `bound` is.
  std::size_t below(std::size_t bound) noexcept { return bound == 0 ? 0 : static_cast<std::size_t>(next() % bound); }
  /// True with this probability, from 0 to 1.
  bool chance(double probability) noexcept { return static_cast<double>(next() >> 11) * 0x1p-53 < probability; }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace aunar::sim
