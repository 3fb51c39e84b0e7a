#include "document/read/cursor.hpp"

#include <aunar/codec/envelope.hpp>

#include "document/access.hpp"
#include "document/facts/returns.hpp"
#include "document/read/pointer.hpp"
#include "document/read/render.hpp"

namespace aunar {
namespace detail {
namespace {

std::size_t length_of(const Occupant& sequence, Measure measure) {
  if (sequence.content == nullptr || sequence.is(Tag::list)) return list_size(sequence.content);
  return sequence.content->places().extent().*measure;
}

/// A cursor with no neighbour stands at an end of the container that its marker made.
std::optional<Position> locate_end(const State& state, Dot marker, Stick stick, Measure measure) {
  Node* const* const slot = state.points().find(marker);
  const auto path = slot != nullptr ? pointer_to(**slot) : std::nullopt;
  if (!path) return std::nullopt;
  const Fact& fact = *(*slot)->find_fact(marker);
  if (fact.tag() != Tag::list && fact.tag() != Tag::text) return std::nullopt;
  const Occupant sequence{.marker = Marker::of(fact), .content = (*slot)->find(Marker::of(fact).step())};
  return Position{*path, stick == Stick::left ? 0 : length_of(sequence, measure)};
}

/// It stays under its parent. If its neighbour has left, it stays at the place that the neighbour had, if any.
std::optional<Position> locate_in_tree(const Node& list, Dot parent, const Node* neighbour, Dot place, Stick stick) {
  const TreeNode* const owner = list.places().tree->find(parent);
  if (parent ? owner == nullptr : !list.parent()->has_marker(Marker::of(list.step()))) return std::nullopt;
  const Node& array = parent ? owner->children() : list;
  const auto path = pointer_to(parent ? array : *list.parent());
  if (!path) return std::nullopt;
  if (neighbour != nullptr && neighbour->shows() && neighbour->around() == &array)
    return Position{*path, index_of(*neighbour) + (stick == Stick::left ? 1 : 0)};
  if (place) return Position{*path, siblings_in(array)->before({place})};
  return Position{*path, stick == Stick::left ? 0 : list_size(&array)};
}

/// What an undo has brought back in place of a cursor's anchor, if anything: one that shows, or else the latest.
Dot present_anchor(const State& state, Dot anchor) {
  const auto shows = [&](Dot dot) {
    const Run* const run = state.runs().find(dot);
    return run != nullptr ? !run->hollow() : state.points().find(dot) != nullptr;
  };
  if (shows(anchor)) return anchor;
  for (const DotRange& later : KnownDots{state.context(), Context()}.with_returns({anchor})) {
    if (shows(later.first)) return later.first;
    if (state.runs().find(later.first) != nullptr) anchor = later.first;
  }
  return anchor;
}

}  // namespace

Cursor make_cursor(const State& state, std::string_view path, std::size_t index, Stick stick, Unit unit) {
  const Node* const slot = find_slot(state.root(), Pointer(path));
  if (slot == nullptr || !slot->shows()) refuse_missing(path);
  const Occupant sequence = sequence_at(*slot, path);
  const std::size_t length = length_of(sequence, measure_of(unit));
  std::optional<std::uint64_t> item = index;
  if (sequence.is(Tag::text) && length > 0) item = sequence.content->places().index_at(index, measure_of(unit));
  if (index > length || !item) refuse_position(index, length, path);

  Cursor cursor;
  auto [anchor, element, parent, side] = Access::parts(cursor);
  side = stick;
  anchor = sequence.dot;
  if (const TreeNode* const owner = owner_of(*slot)) {
    const Node& list = *owner->parent();
    const Occupants containers = live_containers(*list.parent());
    anchor = std::ranges::find(containers, &list, &Occupant::content)->dot;
    element = parent = owner->id();
  }
  if (index == (stick == Stick::left ? 0 : length)) return cursor;
  const std::size_t neighbour = stick == Stick::left ? *item - 1 : *item;
  if (sequence.is(Tag::text)) {
    anchor = sequence.content->places().at(neighbour).dots.first;
    return cursor;
  }
  const Node& next = element_at(*sequence.content, neighbour);
  const Dot id = dot_of(next.step());
  const bool is_node = next.role() == Role::tree_node;
  if (const Dot place = is_node ? TreeNode::of(next).seat().place : standing_place(next.parent()->places(), id))
    anchor = place;
  if (anchor != id || parent) element = id;
  return cursor;
}

std::optional<Position> locate(const State& state, const Cursor& cursor, Unit unit) {
  const auto [first_anchor, moved, parent, stick] = Access::parts(cursor);
  if (!state.context().contains(first_anchor)) {
    throw Error(ErrorCode::not_found, "this cursor is from another document, or from changes not yet merged here");
  }
  const Dot anchor = present_anchor(state, first_anchor);
  const Run* const run = state.runs().find(anchor);
  Node* const* const marker_slot = state.points().find(anchor);
  const Node* sequence = run != nullptr ? &Places::of(*run).node : nullptr;
  if (marker_slot != nullptr && (*marker_slot)->find_fact(anchor)->tag() == Tag::list) {
    sequence = (*marker_slot)->find(Marker::of(*(*marker_slot)->find_fact(anchor)).step());
  }
  const Node* const element =
      sequence != nullptr ? sequence->find(make_step(StepKind::element, moved ? moved : first_anchor)) : nullptr;
  if (sequence != nullptr && siblings_in(*sequence) != nullptr)
    return locate_in_tree(*sequence, parent, element, run != nullptr ? anchor : Dot{}, stick);
  if (parent) return std::nullopt;
  const bool follows_element = element != nullptr && element->shows();
  if (run == nullptr && !follows_element) return locate_end(state, anchor, stick, measure_of(unit));

  const Node& slot = *sequence->parent();
  const auto path = slot.has_marker(Marker::of(sequence->step())) ? pointer_to(slot) : std::nullopt;
  if (!path) return std::nullopt;
  const std::size_t past = stick == Stick::left ? 1 : 0;
  if (follows_element) return Position{*path, index_of(*element) + past};
  return Position{*path, static_cast<std::size_t>(Sequence::extent_before(*run, anchor + past).*measure_of(unit))};
}

}  // namespace detail

Bytes Cursor::encode() const {
  ByteWriter out;
  out.fixed64(anchor_.writer);
  out.varint(detail::fold_lane(anchor_.counter) << 1 | (stick_ == Stick::right ? 1 : 0));
  for (const Dot node : {element_, parent_}) {
    if (!node) break;
    out.fixed64(node.writer);
    out.varint(detail::fold_lane(node.counter));
  }
  return detail::seal(detail::Format::cursor, out.view());
}

Cursor Cursor::decode(ByteView bytes) {
  const detail::Unsealed envelope(detail::Format::cursor, bytes, {.max_input_bytes = 64});
  ByteReader in(envelope.body());
  Cursor cursor;
  cursor.anchor_.writer = in.fixed64();
  const std::uint64_t folded = in.varint();
  cursor.anchor_.counter = detail::unfold_lane(folded >> 1);
  cursor.stick_ = folded % 2 == 1 ? Stick::right : Stick::left;
  for (Dot* const node : {&cursor.element_, &cursor.parent_}) {
    if (in.done()) break;
    *node = {in.fixed64(), detail::unfold_lane(in.varint())};
    if (!*node) in.fail("a cursor names no element");
  }
  in.expect_done();
  return cursor;
}

}  // namespace aunar
