#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sequence/items.hpp"

namespace aunar::detail {

/// The walk of a Fugue tree whose nodes are numbered in order of dot, as a linked list of its steps. It enters each
/// node, walks its left children, reads it, walks its right children and leaves it. So a child is threaded in after one
/// step of its parent's, whichever of them comes first. It is O(n), and needs no stack.
class FugueWalk {
 public:
  explicit FugueWalk(std::size_t nodes) : next_(step(nodes, enter)) {}

  /// A node that is not hung is a child of the root.
  void hang(std::uint32_t node, std::uint32_t parent, Side side) noexcept {
    next_[step(node, leave)] = step(parent, side == Side::left ? enter : read);
  }

  /// Call it after the last `hang`. It calls `siblings(node, next)` for each node that has a sibling after it.
  template <class Siblings>
  void thread(const Siblings& siblings) {
    for (std::uint32_t first = step(0, enter); first < next_.size(); first += stages) {
      next_[first + enter] = first + read;
      next_[first + read] = first + leave;
    }
    // The last goes in first, which leaves siblings in order.
    for (auto first = static_cast<std::uint32_t>(next_.size() - stages); first > 0; first -= stages) {
      const std::uint32_t later = std::exchange(next_[next_[first + leave]], first);
      next_[first + leave] = later;
      if (later != 0 && later % stages == enter) siblings(node_of(first), node_of(later));
    }
  }

  /// Calls `visit(node, opens, closes)` in order, with how many subtrees start and end at it. It never gets to a node
  /// that lies in a cycle, or under one.
  template <class Visit>
  void follow(const Visit& visit) const {
    for (std::uint32_t at = next_[0]; at != 0;) {
      std::int32_t opens = 0;
      std::int32_t closes = 0;
      for (; at % stages == enter; at = next_[at]) ++opens;
      const std::uint32_t node = node_of(at);
      for (at = next_[at]; at % stages == leave; at = next_[at]) ++closes;
      visit(node, opens, closes);
    }
  }

 private:
  /// Step 0 is the root's: it starts the walk, and ends it.
  enum Stage : std::uint8_t { enter, read, leave, stages };
  static std::uint32_t step(std::size_t node, Stage stage) noexcept {
    return static_cast<std::uint32_t>((stages * (node + 1)) + stage);
  }
  static std::uint32_t node_of(std::uint32_t step) noexcept { return (step / stages) - 1; }

  std::vector<std::uint32_t> next_;
};

}  // namespace aunar::detail
