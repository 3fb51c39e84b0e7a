#include "document/step.hpp"

#include <array>
#include <bit>

namespace aunar::detail {

// A dot is its writer, the size of its counter, and the counter, highest bytes first. So the dots of one lane sort by
// their bytes, and a step needs no allocation.

Step make_step(StepKind kind, Dot dot) {
  if (!dot) return make_step(kind);
  const std::uint64_t counter = fold_lane(dot.counter);
  const std::size_t width = (static_cast<std::size_t>(std::bit_width(counter)) + 7) / 8;
  const std::array<std::uint64_t, 2> words{__builtin_bswap64(dot.writer),
                                           width | __builtin_bswap64(counter) >> (8 * (8 - width)) << 8};
  return make_step(kind, as_chars(std::as_bytes(std::span(words))).substr(0, sizeof(Writer) + 1 + width));
}

Dot dot_of(const Step& step) noexcept {
  const std::string_view bytes = step.rest();
  if (bytes.empty()) return {};
  const auto number = [](std::string_view digits) {
    std::uint64_t value = 0;
    for (const char digit : digits) value = value << 8 | static_cast<unsigned char>(digit);
    return value;
  };
  return {number(bytes.substr(0, sizeof(Writer))), unfold_lane(number(bytes.substr(sizeof(Writer) + 1)))};
}

}  // namespace aunar::detail
