#include <aunar/codec/envelope.hpp>

#include <algorithm>
#include <limits>

#include "codec/utf8.hpp"
#include "document/value.hpp"
#include "document/wire.hpp"

namespace aunar::detail {
namespace {

/// Accepts only what keeps every promise of `Facts`.
class Decoder {
 public:
  Decoder(ByteView body, const Limits& limits, Facts& facts)
      : facts_(facts),
        head_(body),
        budget_(limits, body.size()),
        next_point_(facts.context = read_ranges(head_, &budget_), Lane::facts),
        next_span_(facts.context, Lane::places),
        writers_(wire::writers_of(facts.context)) {}

  void decode() {
    if (!head_.done() && ByteReader(head_).byte() == wire::op_columns) split_columns();
    while (!in(wire::ops).done()) {
      const std::uint8_t op = in(wire::ops).byte();
      if (op >= wire::op_span) {
        read_span(op);
      } else if (op >= wire::op_point) {
        read_point(op);
      } else if (op == wire::op_up) {
        go_up();
      } else {
        go_down(read_step(op));
      }
    }
    while (path_.size() > 1) go_up();
    for (const ByteReader& column : columns_) column.expect_done();
    if (Ranges held = facts_.held(); !normalize(held)) fail("two facts have one dot");
  }

 private:
  struct Frame {
    std::uint32_t location = 0;
    StepKind kind = StepKind::key;
    /// The maps, lists and sets around this location.
    std::size_t depth = 0;
    std::uint32_t last_child = 0;
    Dot last_dot;
    Dot next_element;
  };

  ByteReader& in(wire::Column column) { return apart_ ? columns_[column] : head_; }
  [[noreturn]] void fail(std::string_view cause) { in(wire::ops).fail(cause); }

  void split_columns() {
    head_.byte();
    std::array<std::uint64_t, wire::column_count> sizes{};
    for (std::uint64_t& size : sizes) size = head_.varint();
    for (std::size_t i = 0; i < sizes.size(); ++i) columns_[i] = ByteReader(head_.raw(sizes[i]));
    head_.expect_done();
    apart_ = true;
  }

  Step read_step(std::uint8_t op) {
    if (op < wire::op_container) {
      if (op >= wire::op_next_key) go_up();
      std::uint64_t size = op & wire::long_key;
      if (size == wire::long_key) size += std::min(in(wire::sizes).varint(), counter_limit);
      const std::string_view key = as_chars(in(wire::keys).raw(size));
      if (find_invalid_utf8(key) != std::string_view::npos) fail("a key is not UTF-8");
      return make_step(StepKind::key, key);
    }
    if (op < wire::op_up) return read_container(static_cast<StepKind>((op & 3) + 1), op >> 2 & 3);
    if (op == wire::op_member) {
      const std::string_view member = read_sized();
      check_value(member, path_.back().depth + 1);
      return make_step(StepKind::member, member);
    }
    if (op != wire::op_element && op != wire::op_expected_element) fail("an operation is unknown");
    const Dot element = checked(op == wire::op_element ? read_link() : path_.back().next_element, Lane::places);
    path_.back().next_element = element + 1;
    return make_step(StepKind::element, element);
  }

  Step read_container(StepKind kind, int owner) {
    if (owner == wire::shared) return make_step(kind);
    if (owner > wire::named || kind == StepKind::set) fail("a container has an owner that it cannot have");
    const Dot last_point = facts_.points.empty() ? Dot{} : facts_.points.back().fact.dot;
    return make_step(kind, checked(owner == wire::named ? read_link() : last_point, Lane::facts));
  }

  void go_down(Step step) {
    Frame& parent = path_.back();
    const StepKind kind = kind_of(step);
    bool follows = is_slot(parent.kind);
    if (kind == StepKind::member) follows = parent.kind == StepKind::set;
    if (kind == StepKind::element) follows = parent.kind == StepKind::list;
    if (!follows) fail("a path has a step that cannot follow the one before");
    if (parent.last_child != 0 && step <= facts_.locations[parent.last_child - 1].step) fail("paths are out of order");
    const std::size_t depth = parent.depth + (is_container(kind) ? 0 : 1);
    check_nesting(depth + (kind == StepKind::list || kind == StepKind::set ? 1 : 0));
    if (facts_.locations.size() == std::numeric_limits<std::uint32_t>::max()) fail("there are too many paths");
    budget_.spend(sizeof(Facts::Location));
    facts_.locations.push_back({parent.location, std::move(step)});
    parent.last_child = static_cast<std::uint32_t>(facts_.locations.size());
    path_.push_back(Frame{parent.last_child, kind, depth});
  }

  void go_up() {
    if (path_.size() == 1) fail("a path leaves the root");
    if (!path_.back().last_dot && path_.back().last_child == 0) fail("a path leads to no fact");
    path_.pop_back();
  }

  void read_point(std::uint8_t op) {
    const auto tag = static_cast<Tag>(op % wire::explicit_dot);
    const Dot dot = read_first_dot(op, next_point_);
    claim({dot}, Lane::facts, next_point_);
    Fact fact{dot, make_payload(tag, wire::has_rest(tag) ? read_sized() : "")};
    check_fact(fact, path_.back().kind, path_.back().depth);
    budget_.spend(sizeof(Facts::Point));
    facts_.points.push_back({path_.back().location, std::move(fact)});
  }

  void read_span(std::uint8_t op) {
    Frame& frame = path_.back();
    if (frame.kind != StepKind::text && frame.kind != StepKind::list) fail("items stand outside a list or text");
    const Dot first = read_first_dot(op, next_span_);
    Items items{.dots = {first, std::min(in(wire::lengths).varint(), counter_limit) + 1}};
    claim(items.dots, Lane::places, next_span_);
    items.anchor = {read_parent(op & 3, first), (op & wire::span_left) != 0 ? Side::left : Side::right};
    if (!items.anchor.parent && items.anchor.side == Side::left) fail("an item hangs from the left of the root");
    items.hollow = (op & wire::span_hollow) != 0;
    if ((op & wire::span_moved) != 0) {
      items.element = checked(read_link(), Lane::places);
      if (frame.kind != StepKind::list || items.hollow || items.dots.length > 1 || items.element == first) {
        fail("a move is malformed");
      }
    }
    if (frame.kind == StepKind::text && !items.hollow) items.text = read_text(items.dots.length);
    if (frame.next_element && facts_.spans.back().items.continues_with(items)) fail("runs are not maximal");
    if (!frame.next_element) frame.next_element = first;
    budget_.spend(sizeof(Facts::Span));
    facts_.spans.push_back({frame.location, std::move(items)});
  }

  Dot read_parent(int how, Dot first) {
    if (how == wire::root) return {};
    if (how == wire::other_writer) return checked(read_link(), Lane::places);
    const std::int64_t back = how == wire::dot_before ? 1 : in(wire::links).signed_varint();
    return checked({first.writer, first.counter - static_cast<std::uint64_t>(back)}, Lane::places);
  }

  std::string_view read_text(std::uint64_t code_points) {
    const std::string_view left = as_chars(ByteReader(in(wire::text)).rest());
    std::size_t size = 0;
    for (; code_points > 0 && size < left.size(); --code_points) size += code_point_size(left[size]);
    const std::string_view text = as_chars(in(wire::text).raw(size + code_points));
    if (find_invalid_utf8(text) != std::string_view::npos) fail("a text is not UTF-8");
    return text;
  }

  Dot read_first_dot(std::uint8_t op, wire::Expected& expected) {
    if ((op & wire::explicit_dot) != 0) {
      const auto jump = static_cast<std::size_t>(in(wire::ranges).signed_varint());
      expected.range += jump;
      expected.offset =
          (jump == 0 ? expected.offset : 0) + static_cast<std::uint64_t>(in(wire::offsets).signed_varint());
    }
    if (expected.range >= facts_.context.size() || expected.offset >= facts_.context[expected.range].length) {
      fail("a fact's dot is not in the context");
    }
    return facts_.context[expected.range].first + expected.offset;
  }

  /// Checks that these dots may name the next facts of the present location.
  void claim(DotRange dots, Lane lane, wire::Expected& expected) {
    if (dots.end() > facts_.context[expected.range].end()) fail("a fact's dot is not in the context");
    if (!in_lane(dots, lane)) fail("a fact has a dot that its kind cannot have");
    if (path_.back().last_child != 0 || dots.first <= path_.back().last_dot) fail("facts are out of order");
    path_.back().last_dot = dots.last();
    expected.pass(facts_.context, dots.length);
  }

  Dot read_link() {
    const std::uint64_t index = in(wire::ranges).varint();
    if (index > writers_.size()) fail("a writer is unknown");
    return {index == 0 ? in(wire::links).fixed64() : writers_[index - 1], unfold_lane(in(wire::links).varint())};
  }

  Dot checked(Dot dot, Lane lane) {
    if (!in_lane({dot}, lane)) fail("a fact names a dot of the wrong kind");
    return dot;
  }

  std::string_view read_sized() { return as_chars(in(wire::values).raw(in(wire::sizes).varint())); }

  Facts& facts_;
  ByteReader head_;
  Budget budget_;
  wire::Expected next_point_;
  wire::Expected next_span_;
  Writers writers_;
  bool apart_ = false;
  std::array<ByteReader, wire::column_count> columns_;
  SmallVector<Frame, 8> path_{Frame{}};
};

}  // namespace

void Facts::decode(ByteView bytes, const Limits& limits) {
  const Unsealed envelope(Format::document, bytes, limits);
  Decoder(envelope.body(), limits, *this).decode();
}

}  // namespace aunar::detail
