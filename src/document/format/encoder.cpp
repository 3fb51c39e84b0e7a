#include "document/format/encoder.hpp"

#include <aunar/codec/envelope.hpp>

#include <algorithm>

namespace aunar::detail {

Encoder::Encoder(const Ranges& context, std::size_t entries)
    : context_(context), next_point_(context, Lane::facts), next_span_(context, Lane::places) {
  if (entries > wire::most_entries_in_one_stream) {
    columns_.emplace();
    // Room that is never written to costs nothing, and a column that outgrows its room is copied.
    for (const wire::Column column : {wire::ops, wire::sizes, wire::ranges, wire::offsets})
      out(column).reserve(3 * entries);
    for (const wire::Column column : {wire::keys, wire::values}) out(column).reserve(sizeof(Step) * entries);
  }
  path_.emplace_back();
  write_ranges(head_, context);
}

Bytes Encoder::finish() {
  if (!columns_) return seal(Format::document, head_.view());
  head_.byte(wire::op_columns);
  for (const ByteWriter& column : *columns_) head_.varint(column.size());
  std::array<ByteView, wire::column_count + 1> sections{head_.view()};
  std::ranges::transform(*columns_, sections.begin() + 1, &ByteWriter::view);
  return seal(Format::document, sections);
}

std::uint32_t Encoder::add_location(std::uint32_t parent, const Step& step) {
  std::size_t ups = 0;
  for (; path_.back().location != parent; path_.pop_back()) ++ups;
  const StepKind kind = kind_of(step);
  const bool next_key = kind == StepKind::key && ups > 0;
  for (ups -= next_key ? 1 : 0; ups > 0; --ups) op(wire::op_up);
  if (kind == StepKind::key) {
    const std::size_t size = step.rest().size();
    op((next_key ? wire::op_next_key : wire::op_key) | std::min<std::size_t>(size, wire::long_key));
    if (size >= wire::long_key) out(wire::sizes).varint(size - wire::long_key);
    out(wire::keys).raw(as_bytes(step.rest()));
  } else if (kind == StepKind::member) {
    op(wire::op_member);
    write_sized(step.rest());
  } else if (kind == StepKind::element) {
    const Dot element = dot_of(step);
    op(element == path_.back().next_element ? wire::op_expected_element : wire::op_element);
    if (element != path_.back().next_element) write_link(element);
    path_.back().next_element = element + 1;
  } else {
    const Dot owner = dot_of(step);
    const wire::Owner named = owner == last_point_ ? wire::last_point : wire::named;
    op(wire::op_container | (owner ? named : wire::shared) << 2 | (step.tag() - 1));
    if (owner && named == wire::named) write_link(owner);
  }
  path_.emplace_back().location = ++locations_;
  return locations_;
}

void Encoder::add_point(std::uint32_t /*location*/, const Fact& fact) {
  write_with_dots(wire::op_point | fact.payload.tag(), {fact.dot}, next_point_);
  if (wire::has_rest(fact.tag())) write_sized(fact.payload.rest());
  last_point_ = fact.dot;
}

void Encoder::add_span(std::uint32_t /*location*/, const ItemsView& items) {
  const Dot first = items.dots.first;
  const Dot parent = items.anchor.parent;
  wire::Parent how = wire::root;
  if (parent) how = parent.writer == first.writer ? wire::same_writer : wire::other_writer;
  if (parent && parent + 1 == first) how = wire::dot_before;
  write_with_dots(wire::op_span | how | (items.element ? wire::span_moved : 0) |
                      (items.hollow ? wire::span_hollow : 0) | (items.anchor.side == Side::left ? wire::span_left : 0),
                  items.dots, next_span_);
  out(wire::lengths).varint(items.dots.length - 1);
  if (how == wire::same_writer)
    out(wire::links).signed_varint(static_cast<std::int64_t>(first.counter - parent.counter));
  if (how == wire::other_writer) write_link(parent);
  if (items.element) write_link(items.element);
  out(wire::text).raw(as_bytes(items.text));
  if (!path_.back().next_element) path_.back().next_element = first;
}

void Encoder::write_with_dots(unsigned code, const DotRange& dots, wire::Expected& expected) {
  if (expected.range < context_.size() && context_[expected.range].first + expected.offset == dots.first) {
    op(code);
  } else {
    op(code | wire::explicit_dot);
    const auto range = std::ranges::upper_bound(context_, dots.first, {}, &DotRange::first) - context_.begin() - 1;
    const std::int64_t jump = range - static_cast<std::int64_t>(expected.range);
    const std::uint64_t offset = dots.first.counter - context_[range].first.counter;
    out(wire::ranges).signed_varint(jump);
    out(wire::offsets).signed_varint(static_cast<std::int64_t>(offset - (jump == 0 ? expected.offset : 0)));
    expected.range = range;
    expected.offset = offset;
  }
  expected.pass(context_, dots.length);
}

/// A dot that need not be in the context.
void Encoder::write_link(Dot dot) {
  if (writers_.empty()) writers_ = wire::writers_of(context_);
  const auto writer = std::ranges::lower_bound(writers_, dot.writer);
  const bool known = writer != writers_.end() && *writer == dot.writer;
  out(wire::ranges).varint(known ? writer - writers_.begin() + 1 : 0);
  if (!known) out(wire::links).fixed64(dot.writer);
  out(wire::links).varint(fold_lane(dot.counter));
}

void Encoder::write_sized(std::string_view bytes) {
  out(wire::sizes).varint(bytes.size());
  out(wire::values).raw(as_bytes(bytes));
}

Bytes Facts::encode() const {
  Encoder encoder(context, points.size() + spans.size());
  auto point = points.begin();
  auto span = spans.begin();
  for (std::uint32_t at = 0; at <= locations.size(); ++at) {
    if (at > 0) encoder.add_location(locations[at - 1].parent, locations[at - 1].step);
    for (; point != points.end() && point->location == at; ++point) encoder.add_point(at, point->fact);
    for (; span != spans.end() && span->location == at; ++span) encoder.add_span(at, span->items);
  }
  return encoder.finish();
}

}  // namespace aunar::detail
