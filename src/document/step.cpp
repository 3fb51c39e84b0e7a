#include "document/step.hpp"

#include <array>
#include <bit>

namespace aunar::detail {

// A dot is its writer, the size of its counter, and the counter, highest bytes first. So the dots of one lane sort by
// their bytes, and a step needs no allocation.

Step make_step(StepKind kind, Dot dot) {
  if (!dot) return make_step(kind);
  std::array<char, 17> bytes{};
  std::size_t size = 0;
  const auto put = [&](std::uint64_t value, std::size_t width) {
    while (width-- > 0) bytes[size++] = static_cast<char>(value >> (8 * width));
  };
  const std::uint64_t counter = fold_lane(dot.counter);
  const std::size_t width = (static_cast<std::size_t>(std::bit_width(counter)) + 7) / 8;
  put(dot.writer, sizeof(Writer));
  put(width, 1);
  put(counter, width);
  return make_step(kind, std::string_view(bytes.data(), size));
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
