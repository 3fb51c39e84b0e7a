#include "sequence/items.hpp"

#include "codec/utf8.hpp"

namespace aunar::detail {

Extent Extent::of(std::string_view text) noexcept {
  if (is_ascii(text)) return {text.size(), text.size(), text.size()};
  Extent extent{.utf8 = text.size()};
  for (const char part : text) {
    const auto byte = static_cast<unsigned char>(part);
    extent.items += (byte & 0xc0) != 0x80 ? 1 : 0;
    extent.utf16 += byte >= 0xf0 ? 1 : 0;
  }
  extent.utf16 += extent.items;
  return extent;
}

ItemsView Slicer::view(DotRange part) noexcept {
  const Anchor anchor =
      part.first == items_.dots.first ? items_.anchor : Anchor{{part.first.writer, part.first.counter - 1}};
  return {part, anchor, items_.hollow, take_text(part), items_.element};
}

std::string_view Slicer::take_text(DotRange part) noexcept {
  const std::string_view text = items_.text;
  if (text.empty()) return text;
  if (text.size() == items_.dots.length) {
    return text.substr(part.first.counter - items_.dots.first.counter, part.length);
  }
  const std::size_t start = skip_code_points(text, next_byte_, part.first.counter - next_.counter);
  next_byte_ = skip_code_points(text, start, part.length);
  next_ = part.end();
  return text.substr(start, next_byte_ - start);
}

}  // namespace aunar::detail
