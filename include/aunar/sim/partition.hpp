#pragma once

#include <cstddef>
#include <functional>

namespace aunar::sim {

/// Whether messages from one replica to another are blocked at a step. Blocked messages wait. An empty one blocks none.
using Partition = std::function<bool(std::size_t from, std::size_t to, std::size_t step)>;

/// Cuts the replicas below `border` off from the others, both ways, from step `begin` until step `end`.
[[nodiscard]] inline Partition split(std::size_t border, std::size_t begin, std::size_t end) {
  return [=](std::size_t from, std::size_t to, std::size_t step) {
    return (from < border) != (to < border) && begin <= step && step < end;
  };
}

/// Blocks what `sender` sends to `receiver`, but not the replies, from step `begin` until step `end`.
[[nodiscard]] inline Partition one_way(std::size_t sender, std::size_t receiver, std::size_t begin, std::size_t end) {
  return [=](std::size_t from, std::size_t to, std::size_t step) {
    return from == sender && to == receiver && begin <= step && step < end;
  };
}

}  // namespace aunar::sim
