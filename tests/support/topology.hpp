#pragma once

#include <cstddef>
#include <set>
#include <vector>

namespace aunar::test {

enum class Shape {
  line,
  star,
  tree,  ///< Binary.
  mesh,  ///< A ring on which each also knows those two steps away, so its degree is 4.
};

/// Each replica's neighbours.
using Links = std::vector<std::vector<std::size_t>>;

[[nodiscard]] inline Links connect_as(Shape shape, std::size_t replicas) {
  std::vector<std::set<std::size_t>> neighbours(replicas);
  const auto link = [&](std::size_t one, std::size_t other) {
    if (one == other) return;
    neighbours[one].insert(other);
    neighbours[other].insert(one);
  };
  for (std::size_t at = 0; at < replicas; ++at) {
    if (shape == Shape::mesh) {
      link(at, (at + 1) % replicas);
      link(at, (at + 2) % replicas);
    } else if (at > 0) {
      link(at, shape == Shape::line ? at - 1 : shape == Shape::star ? 0 : (at - 1) / 2);
    }
  }
  Links links;
  for (const auto& each : neighbours) links.emplace_back(each.begin(), each.end());
  return links;
}

}  // namespace aunar::test
