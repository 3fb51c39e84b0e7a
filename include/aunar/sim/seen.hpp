#pragma once

#include <aunar/causal/dot.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace aunar::sim {

/// A set of a run's edits, which are numbered from 0 in the order that they were made.
class EditSet {
 public:
  [[nodiscard]] bool contains(std::size_t id) const noexcept { return ((word(id / 64) >> (id % 64)) & 1) != 0; }
  [[nodiscard]] bool covers(const EditSet& other) const noexcept {
    for (std::size_t i = 0; i <= other.rest_.size(); ++i) {
      if ((other.word(i) & ~word(i)) != 0) return false;
    }
    return true;
  }
  void insert(std::size_t id) { grown(id / 64) |= std::uint64_t{1} << (id % 64); }
  void join(const EditSet& other) {
    for (std::size_t i = 0; i <= other.rest_.size(); ++i) grown(i) |= other.word(i);
  }
  bool operator==(const EditSet&) const = default;

 private:
  [[nodiscard]] std::uint64_t word(std::size_t i) const noexcept {
    if (i == 0) return first_;
    return i <= rest_.size() ? rest_[i - 1] : 0;
  }
  std::uint64_t& grown(std::size_t i) {
    if (i == 0) return first_;
    rest_.resize(std::max(rest_.size(), i));
    return rest_[i - 1];
  }

  std::uint64_t first_ = 0;  // Most runs need no more, and so no allocation.
  std::vector<std::uint64_t> rest_;
};

/// An edit that was made.
template <class Edit>
struct Made {
  std::size_t id = 0;
  Writer writer = 0;
  /// The edits that its replica had seen before it.
  EditSet saw;
  Edit edit;
};

/// The edits that a replica has seen, oldest first: its own, and those whose deltas were part of what it merged.
template <class Edit>
using Seen = std::span<const Made<Edit>* const>;

}  // namespace aunar::sim
