#pragma once

#include <set>
#include <span>

#include "document/facts/fact.hpp"

namespace aunar::detail {

/// The value of a counter, kept up to date as its tallies and floors come and go, in O(log n) for each. It is the sum,
/// over all beginnings, of the newest tally less the floor that saw furthest. Sums wrap.
class CounterSum {
 public:
  /// For a few facts, which need no index.
  [[nodiscard]] static std::uint64_t of(std::span<const Fact> facts);

  [[nodiscard]] std::uint64_t value() const noexcept { return value_; }
  /// Once this has returned, one `add` cannot fail.
  void reserve();
  void add(const Fact& fact) noexcept;
  void remove(const Fact& fact) noexcept;

 private:
  struct Entry {
    Dot beginning;
    std::uint64_t reached = 0;
    bool is_floor = false;
    std::uint64_t total = 0;

    [[nodiscard]] static Entry of(const Fact& fact);
    auto operator<=>(const Entry&) const = default;
  };
  using Entries = std::multiset<Entry>;

  /// What one beginning adds, given the end of its entries among sorted ones.
  template <class Iterator>
  [[nodiscard]] static std::uint64_t share(Dot beginning, const Iterator& first, Iterator end) noexcept;

  Entries entries_;
  Entries::node_type spare_;
  std::uint64_t value_ = 0;
};

}  // namespace aunar::detail
