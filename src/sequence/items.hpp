#pragma once

#include <aunar/causal/dot.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace aunar::detail {

/// How much of a sequence something takes, in each unit that positions come in.
struct Extent {
  std::uint64_t items = 0;
  std::uint64_t utf8 = 0;
  std::uint64_t utf16 = 0;

  [[nodiscard]] static Extent of(std::string_view text) noexcept;
  Extent& operator+=(const Extent& other) noexcept {
    items += other.items;
    utf8 += other.utf8;
    utf16 += other.utf16;
    return *this;
  }
  Extent operator-(const Extent& other) const noexcept {
    return {items - other.items, utf8 - other.utf8, utf16 - other.utf16};
  }
};

/// One of the units of an `Extent`.
using Measure = std::uint64_t Extent::*;

enum class Side : std::uint8_t { left, right };

/// Where an item hangs in the Fugue tree. No parent means the root, which has only a right side.
struct Anchor {
  Dot parent;
  Side side = Side::right;

  auto operator<=>(const Anchor&) const = default;
};

/// Items with consecutive dots, each the right child of the one before: what typing or appending makes.
template <class Text>
struct BasicItems {
  DotRange dots;
  /// Of the first item.
  Anchor anchor;
  /// Hollow items have lost their content, and keep their place because others may hang from it.
  bool hollow = false;
  /// In a text, one code point for each item.
  Text text;
  /// In a list, the element that was moved to this one place. Otherwise each place is the first of its own element.
  Dot element;

  bool operator==(const BasicItems&) const = default;
  template <std::same_as<std::string_view> View>
  operator BasicItems<View>() const noexcept {  // NOLINT(google-explicit-constructor): as a string's view is.
    return {dots, anchor, hollow, text, element};
  }
  [[nodiscard]] BasicItems<std::string> copy() const { return {dots, anchor, hollow, std::string(text), element}; }

  /// Whether `next` could be the tail of these.
  [[nodiscard]] bool continues_with(const BasicItems<std::string_view>& next) const noexcept {
    return next.dots.first == dots.end() && next.anchor == Anchor{dots.last()} && next.hollow == hollow && !element &&
           !next.element;
  }
  /// The list element whose place `dot` is.
  [[nodiscard]] Dot element_at(Dot dot) const noexcept { return element ? element : dot; }
};

using Items = BasicItems<std::string>;
using ItemsView = BasicItems<std::string_view>;

/// Takes parts of items from front to back, and passes over their text once. That text outlives it.
class Slicer {
 public:
  explicit Slicer(const ItemsView& items) noexcept : items_(items), next_(items.dots.first) {}
  /// `part` lies within the items, after any part taken before.
  [[nodiscard]] ItemsView view(DotRange part) noexcept;
  [[nodiscard]] Items take(DotRange part) { return view(part).copy(); }
  [[nodiscard]] std::string_view take_text(DotRange part) noexcept;

 private:
  ItemsView items_;
  Dot next_;
  std::size_t next_byte_ = 0;
};

}  // namespace aunar::detail
