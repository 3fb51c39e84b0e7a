#include "document/format/keystroke.hpp"

#include "codec/utf8.hpp"
#include "document/format/wire.hpp"

namespace aunar::detail {
namespace {

// Far below the limit on nesting.
constexpr std::uint32_t most_keys_to_a_keystroke = 8;
constexpr std::uint8_t op_text = wire::op_container | (static_cast<std::uint8_t>(StepKind::text) - 1);

std::uint8_t next_op(ByteReader& in) { return in.done() ? wire::op_up : in.byte(); }

/// `Dot{}` if its writer is unknown. The context has one range or two.
Dot read_short_link(ByteReader& in, const Ranges& context) {
  const Writer first = context.front().first.writer;
  const Writer last = context.back().first.writer;
  const std::uint64_t index = in.varint();
  if (index > (first == last ? 1U : 2U)) return {};
  return {index == 0 ? in.fixed64() : index == 1 ? first : last, unfold_lane(in.varint())};
}

bool read_path_to_text(ByteReader& in, Facts& facts) {
  std::uint32_t location = 0;
  std::uint8_t op = next_op(in);
  for (; op < wire::long_key && location < most_keys_to_a_keystroke; op = next_op(in)) {
    const std::string_view key = as_chars(in.raw(op));
    if (!is_utf8(key)) return false;
    facts.add_location(location++, make_step(StepKind::key, key));
  }
  if (op == op_text) {
    facts.add_location(location, make_step(StepKind::text));
    return true;
  }
  const Dot owner = op == (op_text | wire::named << 2) ? read_short_link(in, facts.context) : Dot{};
  if (!in_lane({owner}, Lane::facts)) return false;
  facts.add_location(location, make_step(StepKind::text, owner));
  return true;
}

bool read_last_span(ByteReader& in, DotRange dots, Facts& facts) {
  const std::uint8_t op = next_op(in);
  const int how = op & 3;
  if ((op & ~(3 | wire::span_left | wire::span_hollow)) != wire::op_span || how == wire::root) return false;
  if (in.varint() != dots.length - 1) return false;
  Dot parent = dots.first;
  if (how == wire::other_writer) {
    parent = read_short_link(in, facts.context);
  } else {
    parent.counter -= static_cast<std::uint64_t>(how == wire::dot_before ? 1 : in.signed_varint());
  }
  const bool hollow = (op & wire::span_hollow) != 0;
  const std::string_view text = as_chars(in.rest());
  const std::uint64_t code_points = is_ascii(text)  ? text.size()
                                    : is_utf8(text) ? Extent::of(text).items
                                                    : counter_limit;
  if (!in_lane({parent}, Lane::places) || code_points != (hollow ? 0 : dots.length)) return false;
  facts.add_span(static_cast<std::uint32_t>(facts.locations.size()),
                 ItemsView{dots, {parent, (op & wire::span_left) != 0 ? Side::left : Side::right}, hollow, text});
  return true;
}

}  // namespace

bool read_keystroke(ByteReader in, Facts& facts) {
  const Ranges& context = facts.context;
  if (context.empty() || context.size() > 2) return false;
  // A deletion has a second range, for the dot that it takes.
  const DotRange dots = context[in_lane({context[0].first}, Lane::places) ? 0 : context.size() - 1];
  if (!in_lane(dots, Lane::places)) return false;
  if (read_path_to_text(in, facts) && read_last_span(in, dots, facts)) return true;
  facts.locations.clear();
  return false;
}

}  // namespace aunar::detail
