#pragma once

#include <aunar/document/reading.hpp>

#include "document/read/view.hpp"
#include "document/state/rewrites.hpp"

// Finds the conflicts of the kind `overlap`, which leave the JSON as it is.

namespace aunar::detail {

/// Whether anything was added to a container since it was created: an increment, or an item that no import inferred.
/// Two of those are two edits, even if they leave two containers equal.
[[nodiscard]] bool was_added_to(const Occupant& container);

/// Each group of a slot's containers that show as one, though something was added to each.
[[nodiscard]] std::vector<Occupants> overlapping_containers(const Node& slot);

/// Each group of elements, of the lists that show at a slot, that are bound by their claims. Both are in order.
[[nodiscard]] std::vector<std::vector<Node*>> overlapping_elements(const Node& slot);

/// Concurrent rewrites of one part of a text.
struct TextOverlap {
  struct Side {
    Writer writer = 0;
    std::vector<Dot> notes;
    /// What it wrote there.
    Ranges dots;
    std::string text;
  };

  std::vector<Side> sides;
  /// The position of the first thing that any side wrote, or else of what they deleted.
  std::size_t position = 0;
};

/// In order. There are none unless the margin's text shows.
[[nodiscard]] std::vector<TextOverlap> overlapping_rewrites(const Node& margin);

/// For each text that shows at a slot, the characters that came back twice: with their text, after one replica removed
/// it, and by themselves, after another deleted them meanwhile. The second side is those strays.
[[nodiscard]] std::vector<TextOverlap> overlapping_returns(const Node& slot);

/// Whether two insertions at one spot may be the same edit in part, or would make a word of neither's.
[[nodiscard]] bool insertions_clash(std::string_view first, std::string_view second);

/// The shown character before a position, and the one at it. Each is empty at its end of the text.
[[nodiscard]] std::pair<std::string_view, std::string_view> characters_around(const Places& text, std::size_t position);

}  // namespace aunar::detail
