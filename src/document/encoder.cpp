#include <aunar/codec/envelope.hpp>

#include <algorithm>

#include "document/wire.hpp"

namespace aunar::detail {
namespace {

class Encoder {
 public:
  explicit Encoder(const Facts& facts)
      : facts_(facts),
        apart_(facts.points.size() + facts.spans.size() > wire::most_entries_in_one_stream),
        writers_(wire::writers_of(facts.context)),
        next_point_(facts.context, Lane::facts),
        next_span_(facts.context, Lane::places) {}

  Bytes encode() {
    head_.reserve(64);
    write_ranges(head_, facts_.context);
    const auto* point = facts_.points.data();
    const auto* span = facts_.spans.data();
    const auto* const points_end = point + facts_.points.size();
    const auto* const spans_end = span + facts_.spans.size();
    for (std::uint32_t location = 0; location <= facts_.locations.size(); ++location) {
      if (location > 0) walk_to(location);
      for (; point != points_end && point->location == location; ++point) write_point(point->fact);
      for (; span != spans_end && span->location == location; ++span) write_span(span->items);
    }
    if (!apart_) return seal(Format::document, head_.view());
    head_.byte(wire::op_columns);
    for (const ByteWriter& column : columns_) head_.varint(column.size());
    std::array<ByteView, wire::column_count + 1> sections{head_.view()};
    std::ranges::transform(columns_, sections.begin() + 1, &ByteWriter::view);
    return seal(Format::document, sections);
  }

 private:
  struct Frame {
    std::uint32_t location = 0;
    Dot next_element;
  };

  ByteWriter& out(wire::Column column) { return apart_ ? columns_[column] : head_; }
  void op(unsigned code) { out(wire::ops).byte(static_cast<std::uint8_t>(code)); }

  void walk_to(std::uint32_t location) {
    const auto& [parent, step] = facts_.locations[location - 1];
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
    path_.push_back({location});
  }

  void write_point(const Fact& fact) {
    write_with_dots(wire::op_point | fact.payload.tag(), {fact.dot}, next_point_);
    if (wire::has_rest(fact.tag())) write_sized(fact.payload.rest());
    last_point_ = fact.dot;
  }

  void write_span(const Items& items) {
    const Dot first = items.dots.first;
    const Dot parent = items.anchor.parent;
    wire::Parent how = wire::root;
    if (parent) how = parent.writer == first.writer ? wire::same_writer : wire::other_writer;
    if (parent && parent + 1 == first) how = wire::dot_before;
    write_with_dots(wire::op_span | how | (items.element ? wire::span_moved : 0) |
                        (items.hollow ? wire::span_hollow : 0) |
                        (items.anchor.side == Side::left ? wire::span_left : 0),
                    items.dots, next_span_);
    out(wire::lengths).varint(items.dots.length - 1);
    if (how == wire::same_writer)
      out(wire::links).signed_varint(static_cast<std::int64_t>(first.counter - parent.counter));
    if (how == wire::other_writer) write_link(parent);
    if (items.element) write_link(items.element);
    out(wire::text).raw(as_bytes(items.text));
    if (!path_.back().next_element) path_.back().next_element = first;
  }

  void write_with_dots(unsigned code, DotRange dots, wire::Expected& expected) {
    const Ranges& context = facts_.context;
    if (expected.range < context.size() && context[expected.range].first + expected.offset == dots.first) {
      op(code);
    } else {
      op(code | wire::explicit_dot);
      const auto range = std::ranges::upper_bound(context, dots.first, {}, &DotRange::first) - context.begin() - 1;
      const std::int64_t jump = range - static_cast<std::int64_t>(expected.range);
      const std::uint64_t offset = dots.first.counter - context[range].first.counter;
      out(wire::ranges).signed_varint(jump);
      out(wire::offsets).signed_varint(static_cast<std::int64_t>(offset - (jump == 0 ? expected.offset : 0)));
      expected.range = range;
      expected.offset = offset;
    }
    expected.pass(context, dots.length);
  }

  /// A dot that need not be in the context.
  void write_link(Dot dot) {
    const auto writer = std::ranges::lower_bound(writers_, dot.writer);
    const bool known = writer != writers_.end() && *writer == dot.writer;
    out(wire::ranges).varint(known ? writer - writers_.begin() + 1 : 0);
    if (!known) out(wire::links).fixed64(dot.writer);
    out(wire::links).varint(fold_lane(dot.counter));
  }

  void write_sized(std::string_view bytes) {
    out(wire::sizes).varint(bytes.size());
    out(wire::values).raw(as_bytes(bytes));
  }

  const Facts& facts_;
  bool apart_;
  Writers writers_;
  wire::Expected next_point_;
  wire::Expected next_span_;
  Dot last_point_;
  SmallVector<Frame, 8> path_{Frame{}};
  ByteWriter head_;
  std::array<ByteWriter, wire::column_count> columns_;
};

}  // namespace

Bytes Facts::encode() const { return Encoder(*this).encode(); }

}  // namespace aunar::detail
