#pragma once

#include "document/undo/record.hpp"

namespace aunar::detail {

/// Reverts what a transaction did to the items of one list or text.
class SequenceReverter {
 public:
  SequenceReverter(Editor& editor, Node& sequence, Renames& renames, std::uint64_t serial) noexcept
      : editor_(editor),
        state_(editor.state()),
        sequence_(sequence),
        places_(sequence.places()),
        renames_(renames),
        serial_(serial) {}

  /// Hollows the items that it added, under whichever dots they now have.
  void take_back(const Ranges& added);
  /// Brings back those that it removed with their container, and hangs what peers inserted among them where it was.
  void bring_back_removed(const std::vector<Items>& removed);
  void bring_back_hollowed(const Reversal& reversal);

 private:
  [[nodiscard]] std::uint64_t times_to_return(const std::vector<Items>& removed);
  [[nodiscard]] Ranges back_by_themselves(DotRange dots);
  [[nodiscard]] bool has_live_place(Dot element) const noexcept;
  void add_returned(const Items& items, std::uint64_t times);
  void take_over(DotRange originals, std::uint64_t times);
  void adopt_orphans(const Ranges& just_returned);
  void bring_back_text(const Items& lost, bool in_blocks);
  void add_beside_hollows(const Items& part, bool in_blocks);
  [[nodiscard]] Dot present_place(Dot place);
  void bring_back_place(Dot lost, Dot element, const std::vector<Dot>& other_places);

  Editor& editor_;
  State& state_;
  Node& sequence_;
  const Places& places_;
  Renames& renames_;
  std::uint64_t serial_;
};

}  // namespace aunar::detail
