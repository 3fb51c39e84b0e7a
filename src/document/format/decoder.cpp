#include <aunar/codec/envelope.hpp>

#include <algorithm>
#include <limits>

#include "codec/utf8.hpp"
#include "document/facts/value.hpp"
#include "document/format/keystroke.hpp"
#include "document/format/part.hpp"
#include "document/format/wire.hpp"

namespace aunar::detail {
namespace {

/// Accepts only what keeps every promise of `Facts`, but for one that the sink checks: that no two facts share a dot.
/// `Place` is how the sink names a location.
template <class Sink, class Place>
class Decoder {
 public:
  /// `head` has read the context.
  Decoder(const ByteReader& head, const Ranges& context, Sink& sink, Place root)
      : sink_(sink),
        head_(head),
        context_(context),
        next_point_(context, Lane::facts),
        next_span_(context, Lane::places) {
    path_.emplace_back().location = root;
  }

  void decode() {
    if (!head_.done() && ByteReader(head_).byte() == wire::op_columns) split_columns();
    for (std::size_t entries = 0; !in(wire::ops).done();) {
      const std::uint8_t op = in(wire::ops).byte();
      if (!columns_ && op >= wire::op_point && ++entries > wire::most_entries_in_one_stream) {
        fail("so many facts need columns");
      }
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
    if (!columns_) return;
    for (const ByteReader& column : *columns_) column.expect_done();
  }

 private:
  struct Frame {
    Place location{};
    StepKind kind = StepKind::key;
    /// The maps, lists and sets around this location.
    std::size_t depth = 0;
    Place last_child{};
    Dot last_dot;
    Dot next_element;
  };

  ByteReader& in(wire::Column column) { return columns_ ? (*columns_)[column] : head_; }
  [[noreturn]] void fail(std::string_view cause) { in(wire::ops).fail(cause); }

  void split_columns() {
    head_.byte();
    std::array<std::uint64_t, wire::column_count> sizes{};
    for (std::uint64_t& size : sizes) size = head_.varint();
    std::array<ByteReader, wire::column_count> columns;
    for (std::size_t i = 0; i < sizes.size(); ++i) columns[i] = ByteReader(head_.raw(sizes[i]));
    head_.expect_done();
    columns_ = columns;
    head_.spend(memory_for(columns[wire::ops].rest()));
  }

  /// It is counted first, so that an input past the limit is refused before it has taken any.
  static std::size_t memory_for(ByteView operations) noexcept {
    std::size_t bytes = 0;
    for (const std::byte operation : operations) {
      const auto op = static_cast<std::uint8_t>(operation);
      const std::size_t for_step = op == wire::op_up ? 0 : sizeof(Facts::Location);
      bytes += op >= wire::op_span ? sizeof(Facts::Span) : op >= wire::op_point ? sizeof(Facts::Point) : for_step;
    }
    return bytes;
  }

  Step read_step(std::uint8_t op) {
    if (op < wire::op_container) {
      if (op >= wire::op_next_key) go_up();
      std::uint64_t size = op & wire::long_key;
      if (size == wire::long_key) size += std::min(in(wire::sizes).varint(), counter_limit);
      const std::string_view key = as_chars(in(wire::keys).raw(size));
      if (!is_utf8(key)) fail("a key is not UTF-8");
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
    return make_step(kind, checked(owner == wire::named ? read_link() : last_point_, Lane::facts));
  }

  void go_down(Step step) {
    Frame& parent = path_.back();
    const StepKind kind = kind_of(step);
    bool follows = is_slot(parent.kind);
    if (kind == StepKind::member) follows = parent.kind == StepKind::set;
    if (kind == StepKind::element) follows = parent.kind == StepKind::list;
    if (!follows) fail("a path has a step that cannot follow the one before");
    if (parent.last_child != Place{} && step <= sink_.step_to(parent.last_child)) fail("paths are out of order");
    const std::size_t depth = parent.depth + (is_container(kind) ? 0 : 1);
    check_nesting(depth + (kind == StepKind::list || kind == StepKind::set ? 1 : 0));
    if (++locations_ == std::numeric_limits<std::uint32_t>::max()) fail("there are too many paths");
    parent.last_child = sink_.add_location(parent.location, std::move(step));
    const Place location = parent.last_child;
    Frame& frame = path_.emplace_back();
    std::tie(frame.location, frame.kind, frame.depth) = std::tie(location, kind, depth);
  }

  void go_up() {
    if (path_.size() == 1) fail("a path leaves the root");
    if (!path_.back().last_dot && path_.back().last_child == Place{}) fail("a path leads to no fact");
    path_.pop_back();
  }

  void read_point(std::uint8_t op) {
    const auto tag = static_cast<Tag>(op % wire::explicit_dot);
    const Dot dot = read_first_dot(op, next_point_);
    claim({dot}, Lane::facts, next_point_);
    Fact fact{dot, make_payload(tag, wire::has_rest(tag) ? read_sized() : "")};
    check_fact(fact, path_.back().kind, path_.back().depth);
    last_point_ = dot;
    sink_.add_point(path_.back().location, std::move(fact));
  }

  void read_span(std::uint8_t op) {
    Frame& frame = path_.back();
    if (frame.kind != StepKind::text && frame.kind != StepKind::list) fail("items stand outside a list or text");
    const Dot first = read_first_dot(op, next_span_);
    ItemsView items{.dots = {first, std::min(in(wire::lengths).varint(), counter_limit) + 1}};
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
    if (frame.next_element && last_span_.continues_with(items)) fail("runs are not maximal");
    if (!frame.next_element) frame.next_element = first;
    std::tie(last_span_.dots, last_span_.hollow, last_span_.element) =
        std::tie(items.dots, items.hollow, items.element);
    sink_.add_span(frame.location, items);
  }

  Dot read_parent(int how, Dot first) {
    if (how == wire::root) return {};
    if (how == wire::other_writer) return checked(read_link(), Lane::places);
    const std::int64_t back = how == wire::dot_before ? 1 : in(wire::links).signed_varint();
    return checked({first.writer, first.counter - static_cast<std::uint64_t>(back)}, Lane::places);
  }

  std::string_view read_text(std::uint64_t code_points) {
    const std::string_view left = as_chars(ByteReader(in(wire::text)).rest());
    if (code_points <= left.size() && is_ascii(left.substr(0, code_points))) {
      return as_chars(in(wire::text).raw(code_points));
    }
    std::size_t size = 0;
    for (; code_points > 0 && size < left.size(); --code_points) size += code_point_size(left[size]);
    const std::string_view text = as_chars(in(wire::text).raw(size + code_points));
    if (!is_utf8(text)) fail("a text is not UTF-8");
    return text;
  }

  Dot read_first_dot(std::uint8_t op, wire::Expected& expected) {
    if ((op & wire::explicit_dot) != 0) {
      const auto jump = static_cast<std::uint64_t>(in(wire::ranges).signed_varint());
      expected.range = static_cast<std::size_t>(std::min<std::uint64_t>(expected.range + jump, context_.size()));
      expected.offset =
          (jump == 0 ? expected.offset : 0) + static_cast<std::uint64_t>(in(wire::offsets).signed_varint());
    }
    if (expected.range >= context_.size() || expected.offset >= context_[expected.range].length) {
      fail("a fact's dot is not in the context");
    }
    return context_[expected.range].first + expected.offset;
  }

  /// Checks that these dots may name the next facts of the present location.
  void claim(DotRange dots, Lane lane, wire::Expected& expected) {
    if (dots.end() > context_[expected.range].end()) fail("a fact's dot is not in the context");
    if (!in_lane(dots, lane)) fail("a fact has a dot that its kind cannot have");
    if (path_.back().last_child != Place{} || dots.first <= path_.back().last_dot) fail("facts are out of order");
    path_.back().last_dot = dots.last();
    expected.pass(context_, dots.length);
  }

  Dot read_link() {
    const std::uint64_t index = in(wire::ranges).varint();
    if (writers_.empty()) writers_ = wire::writers_of(context_);
    if (index > writers_.size()) fail("a writer is unknown");
    return {index == 0 ? in(wire::links).fixed64() : writers_[index - 1], unfold_lane(in(wire::links).varint())};
  }

  Dot checked(Dot dot, Lane lane) {
    if (!in_lane({dot}, lane)) fail("a fact names a dot of the wrong kind");
    return dot;
  }

  std::string_view read_sized() { return as_chars(in(wire::values).raw(in(wire::sizes).varint())); }

  Sink& sink_;
  ByteReader head_;
  const Ranges& context_;
  wire::Expected next_point_;
  wire::Expected next_span_;
  Writers writers_;
  std::optional<std::array<ByteReader, wire::column_count>> columns_;
  SmallVector<Frame, 8> path_;
  std::uint32_t locations_ = 0;
  Dot last_point_;
  /// Without its text.
  ItemsView last_span_;
};

[[noreturn]] void refuse_repeated_dot() { throw Error(ErrorCode::damaged, "damaged data: two facts have one dot"); }

}  // namespace

void Facts::decode(ByteView bytes, const Limits& limits) {
  decode_body(Unsealed(Format::document, bytes, limits).body(), limits);
}

void Facts::decode_body(ByteView body, const Limits& limits) {
  ByteReader head(body, limits);
  read_ranges(head, context);
  if (read_keystroke(head, *this)) return;
  Decoder(head, context, *this, std::uint32_t{0}).decode();
  if (points.size() + spans.size() < 2) return;
  if (Ranges dots = held(); !normalize(dots)) refuse_repeated_dot();
}

void Loader::load(State& state, ByteView bytes, const Limits& limits, const Pointer* path) {
  const Unsealed envelope(Format::document, bytes, limits);
  Loader loader(state);
  ByteReader head(envelope.body(), limits);
  Ranges context;
  read_ranges(head, context);
  if (path == nullptr) {
    Decoder(head, context, loader, &state.root()).decode();
  } else {
    PartFilter filter(loader, state.root(), *path);
    Decoder(head, context, filter, std::size_t{0}).decode();
  }
  if (!loader.finish(context)) refuse_repeated_dot();
}

void Loader::load_shards(State& state, std::span<const Bytes> shards, const Ranges& context, const Limits& limits,
                         const Pointer& path) {
  Loader loader(state);
  PartFilter filter(loader, state.root(), path);
  for (const Bytes& shard : shards) {
    const Unsealed envelope(Format::document, shard, limits);
    ByteReader head(envelope.body(), limits);
    Ranges dots;
    read_ranges(head, dots);
    Decoder(head, dots, filter, std::size_t{0}).decode();
    if (!subtract(dots, context).empty()) throw Error(ErrorCode::damaged, "damaged data: a shard has unknown dots");
    filter.end_shard();
  }
  if (!loader.finish(context)) refuse_repeated_dot();
}

}  // namespace aunar::detail
