#pragma once

#include <optional>

#include "document/format/wire.hpp"

namespace aunar::detail {

/// Writes a state as it is walked, in the order that `Facts` has, so that a large one is never laid flat.
class Encoder {
 public:
  /// `entries` is the number of points and spans to come, or any number up to that if both are past
  /// `wire::most_entries_in_one_stream`.
  Encoder(const Ranges& context, std::size_t entries);

  /// Returns the new location. The facts that follow stand there.
  std::uint32_t add_location(std::uint32_t parent, const Step& step);
  void add_point(std::uint32_t location, const Fact& fact);
  void add_span(std::uint32_t location, const ItemsView& items);
  [[nodiscard]] Bytes finish();

 private:
  struct Frame {
    std::uint32_t location = 0;
    Dot next_element;
  };

  ByteWriter& out(wire::Column column) { return columns_ ? (*columns_)[column] : head_; }
  void op(unsigned code) { out(wire::ops).byte(static_cast<std::uint8_t>(code)); }
  void write_with_dots(unsigned code, const DotRange& dots, wire::Expected& expected);
  void write_link(Dot dot);
  void write_sized(std::string_view bytes);

  const Ranges& context_;
  Writers writers_;
  wire::Expected next_point_;
  wire::Expected next_span_;
  Dot last_point_;
  std::uint32_t locations_ = 0;
  SmallVector<Frame, 8> path_;
  ByteWriter head_;
  std::optional<std::array<ByteWriter, wire::column_count>> columns_;
};

}  // namespace aunar::detail
