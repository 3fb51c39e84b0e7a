#pragma once

#include <aunar/document/reading.hpp>

#include "document/facts/notes.hpp"

namespace aunar::detail {

/// The key of the root that holds a document's bylines. It never shows.
[[nodiscard]] inline Step bylines_step() { return make_step(StepKind::key, std::string_view("\0aunar authors", 14)); }

/// A note of who wrote some dots, and in which minute.
///
/// An **open** one runs to the ends of its writer's lanes, so that a burst of writes needs no more. That writer closes
/// it with its first write in another minute.
struct Byline {
  using Minute = std::chrono::sys_time<std::chrono::duration<std::int64_t, std::ratio<60>>>;
  static constexpr std::size_t most_author_bytes = 256;
  /// The last that RFC 3339 can spell.
  static constexpr Minute last_minute{Minute::duration(4'223'371'679)};

  Minute minute;
  std::string author;
  /// With none, it only gives its writer's name, for a removal.
  Ranges dots;

  /// Nothing unless it is a byline, and well formed.
  [[nodiscard]] static std::optional<Byline> of(const Fact& fact);
  [[nodiscard]] Payload payload() const;

  [[nodiscard]] bool is_open() const noexcept { return !dots.empty() && dots.back().end().counter % lane_size == 0; }
};

}  // namespace aunar::detail
