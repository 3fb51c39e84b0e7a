#pragma once

#include <aunar/document/document.hpp>
#include <aunar/sim/random.hpp>

#include <string>

namespace aunar::test {

/// What so many writers made, who never met. Each wrote the key "k" and its number twice, and so has a dot that was
/// removed. One in sixteen also typed in a text and deleted from it. The same arguments give the same state.
[[nodiscard]] inline Delta crowd_of(std::size_t writers, std::uint64_t seed = 1) {
  sim::Random random(seed);
  Delta all;
  for (std::size_t number = 0; number < writers; ++number) {
    Document own({.new_writer = [&] { return random.next(); }});
    for (const std::size_t turn : {0, 1}) {
      own.change([&](Transaction& tx) {
        tx.set("/k" + std::to_string(number), turn);
        if (number % 16 == 15) tx.splice("/crowd", 0, turn, "ab");
      });
    }
    all.join(own.state());
  }
  return all;
}

}  // namespace aunar::test
