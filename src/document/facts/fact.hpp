#pragma once

#include <aunar/codec/bytes.hpp>

#include "document/facts/step.hpp"

namespace aunar::detail {

/// What a fact says. The first nine are values, in canonical order but for the three sorts of number.
enum class Tag : std::uint8_t {
  null,
  no,
  yes,
  natural,   ///< The number, lowest byte first, with no high zeros.
  negative,  ///< Likewise, of -1 less the number.
  real,      ///< The eight bytes of a finite double.
  string,    ///< UTF-8.
  bytes,
  whole,   ///< An array or object: see value.cpp.
  latest,  ///< A stamp, then a value with its tag.
  map,     ///< Markers: see `Marker`.
  counter,
  set,
  text,
  list,
  member,     ///< Nothing. It stands at the member's step.
  tally,      ///< See `Tally`.
  floor,      ///< See `Floor`.
  extension,  ///< A number, then opaque bytes.
};

/// A `Tag`, then what that holds.
using Payload = SmallString;

[[nodiscard]] inline Payload make_payload(Tag tag, std::string_view rest = {}) {
  return {static_cast<std::uint8_t>(tag), rest};
}
[[nodiscard]] inline Tag tag_of(std::string_view payload) noexcept { return static_cast<Tag>(payload.front()); }

/// Any fact but an item of a sequence.
struct Fact {
  Dot dot;
  Payload payload;

  [[nodiscard]] Tag tag() const noexcept { return static_cast<Tag>(payload.tag()); }
  [[nodiscard]] bool is_value() const noexcept { return tag() <= Tag::latest; }
  [[nodiscard]] bool is_marker() const noexcept { return tag() >= Tag::map && tag() <= Tag::list; }
  /// Whether it is the marker that owns its container. Those alone hold one byte.
  [[nodiscard]] bool owns_container() const noexcept { return is_marker() && payload.rest().size() == 1; }
  bool operator==(const Fact&) const = default;
};

/// Says that a container shows. Maps and sets are shared by all who create one at a path. Another container is too,
/// unless it was written with content: then its first marker owns it.
struct Marker {
  Tag tag = Tag::map;
  Dot owner;

  [[nodiscard]] static Marker of(const Fact& fact);
  [[nodiscard]] static Marker of(const Step& container) noexcept;
  /// For a marker that will have this dot.
  [[nodiscard]] Payload payload(Dot dot) const;
  /// The step from the slot to the container, which is not a map.
  [[nodiscard]] Step step() const;
  auto operator<=>(const Marker&) const = default;
};

/// One writer's running total since the dot that began it.
struct Tally {
  Dot beginning;
  std::uint64_t total = 0;

  [[nodiscard]] static Tally of(const Fact& fact);
  [[nodiscard]] Payload payload() const;
};

/// What a reset saw of a tally.
struct Floor {
  Tally tally;
  /// The counter of that tally's dot.
  std::uint64_t reached = 0;

  [[nodiscard]] static Floor of(const Fact& fact);
  [[nodiscard]] Payload payload() const;
};

/// The payloads of latest-wins values and extensions: a number, then bytes.
struct Numbered {
  std::uint64_t number = 0;
  std::string_view bytes;

  [[nodiscard]] static Numbered of(const Fact& fact);
  [[nodiscard]] Payload payload(Tag tag) const;
};

/// Throws `Error` unless `fact` is well formed and may stand after a step of this kind, `depth` containers down.
void check_fact(const Fact& fact, StepKind step, std::size_t depth);

}  // namespace aunar::detail
