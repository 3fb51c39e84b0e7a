#include "sync/reconcile/dot_sets.hpp"

#include <aunar/codec/envelope.hpp>

#include "document/format/extract.hpp"
#include "document/format/wire.hpp"

namespace aunar::detail {
namespace {

// Deltas are read on the protocol's own thread, and one that expands to this takes some tens of milliseconds.
constexpr std::uint64_t largest_delta_compared = 8 << 20;
// Fewer cost less to send than to compare.
constexpr std::size_t fewest_writers_repeated = 256;
// These bytes are our own, or have been held to the limits already.
constexpr Limits checked_before{SIZE_MAX};

bool is_quick_to_read(ByteView delta) noexcept { return claimed_size(delta) <= largest_delta_compared; }

/// The ranges that a version or a document starts with. A storage's bytes may be anything else.
std::optional<Ranges> leading_ranges(Format format, ByteView sealed) {
  if (claimed_format(sealed) != format) return std::nullopt;
  try {
    const Unsealed envelope(format, sealed, checked_before);
    ByteReader in(envelope.body());
    std::optional<Ranges> ranges(std::in_place);
    read_ranges(in, *ranges);
    if (format == Format::version) in.expect_done();
    return ranges;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The dots of the hollow items, or of all other facts.
Ranges dots_held(const Facts& facts, bool hollow) {
  Ranges dots;
  for (const Facts::Span& span : facts.spans) {
    if (span.items.hollow == hollow) append(dots, span.items.dots);
  }
  for (const Facts::Point& point : facts.points) {
    if (!hollow) append(dots, {point.fact.dot});
  }
  normalize(dots);
  return dots;
}

}  // namespace

std::optional<DotSets> DotSets::of_version(ByteView version) {
  std::optional<Ranges> dots = leading_ranges(Format::version, version);
  return dots ? std::optional(DotSets{std::move(*dots)}) : std::nullopt;
}

std::optional<DotSets> DotSets::of_removals(ByteView delta) {
  if (!is_quick_to_read(delta)) return std::nullopt;
  Facts facts;
  try {
    facts.decode(delta, checked_before);
  } catch (const Error&) {
    return std::nullopt;
  }
  Ranges hollow = dots_held(facts, true);
  return DotSets{subtract(subtract(facts.context, dots_held(facts, false)), hollow), std::move(hollow)};
}

Digest DotSets::digest(WriterRange writers) const {
  ByteWriter out;
  for (const Ranges* const ranges : {&dots, &hollow}) {
    Ranges part;
    append_within(part, *ranges, writers);
    write_ranges(out, part);
  }
  return Digest::of(out.view());
}

void append_within(Ranges& out, const Ranges& ranges, WriterRange writers) {
  auto range = std::ranges::lower_bound(ranges, Dot{writers.first}, {}, &DotRange::first);
  for (; range != ranges.end() && range->first.writer <= writers.last; ++range) out.push_back(*range);
}

Bytes encode_version(const Ranges& dots) {
  ByteWriter out;
  write_ranges(out, dots);
  return seal(Format::version, out.view());
}

bool repeats_many_writers(ByteView delta, ByteView known) {
  if (known.size() <= largest_whole_version || !is_quick_to_read(delta)) return false;
  const std::optional<Ranges> named = leading_ranges(Format::document, delta);
  if (!named || named->size() < fewest_writers_repeated) return false;
  const std::optional<Ranges> seen = leading_ranges(Format::version, known);
  return seen && wire::writers_of(intersect(*named, *seen)).size() >= fewest_writers_repeated;
}

std::optional<Bytes> without_repeats(ByteView delta, ByteView known, const Ranges& alike) {
  Facts all;
  all.decode(delta, checked_before);
  const Ranges live = intersect(dots_held(all, false), leading_ranges(Format::version, known).value_or(Ranges()));
  Facts rest;
  extract(State(all), subtract(subtract(all.context, live), alike), rest);
  return rest.context.empty() ? std::nullopt : std::optional(rest.encode());
}

}  // namespace aunar::detail
