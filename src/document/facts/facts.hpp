#pragma once

#include <aunar/codec/digest.hpp>

#include "document/facts/fact.hpp"
#include "sequence/items.hpp"

namespace aunar::detail {

/// A state laid flat, as it travels: what a `Delta` holds, the encoder writes and a join reads. It is canonical, so
/// equal states are equal here. One edit fits with no allocation.
struct Facts {
  /// The end of a chain of steps. Location 0 is the root, and is not listed, so location n is `locations[n - 1]`.
  struct Location {
    std::uint32_t parent = 0;
    Step step;
    Location(std::uint32_t from, Step by) noexcept : parent(from), step(std::move(by)) {}
    bool operator==(const Location&) const = default;
  };
  struct Point {
    std::uint32_t location = 0;
    Fact fact;
    Point(std::uint32_t at, Fact held) noexcept : location(at), fact(std::move(held)) {}
    bool operator==(const Point&) const = default;
  };
  struct Span {
    std::uint32_t location = 0;
    Items items;
    Span(std::uint32_t at, Items&& held) noexcept : location(at), items(std::move(held)) {}
    bool operator==(const Span&) const = default;
  };

  Ranges context;
  /// Depth first, with siblings in order of step. Each leads to at least one fact.
  SmallVector<Location, 3> locations;
  /// Both are in order of location, then of dot. Spans are maximal.
  SmallVector<Point, 1> points;
  SmallVector<Span, 1> spans;

  bool operator==(const Facts&) const = default;

  // What a walk of a state calls, as it does for `Encoder`.
  std::uint32_t add_location(std::uint32_t parent, Step step) {
    locations.emplace_back(parent, std::move(step));
    return static_cast<std::uint32_t>(locations.size());
  }
  void add_point(std::uint32_t location, Fact fact) { points.emplace_back(location, std::move(fact)); }
  void add_span(std::uint32_t location, const ItemsView& items) { spans.emplace_back(location, items.copy()); }
  [[nodiscard]] const Step& step_to(std::uint32_t location) const noexcept { return locations[location - 1].step; }

  /// The dots that name a fact here, in no order.
  [[nodiscard]] Ranges held() const;
  [[nodiscard]] Digest digest() const;
  [[nodiscard]] Bytes encode() const;
  /// Fills facts that are empty. If it throws, they are to be discarded.
  void decode(ByteView bytes, const Limits& limits);
  /// The same from what the envelope holds.
  void decode_body(ByteView body, const Limits& limits);
};

}  // namespace aunar::detail
