// The edits of lists and texts.

#include <algorithm>

#include "document/edit/editor.hpp"
#include "document/edit/marks.hpp"

#include <cassert>

namespace aunar::detail {

/// An item that went straight on from those that a container was created with would look like one of them. A dot that
/// names nothing comes between.
void Editor::end_first_chain(Node& sequence, const Anchor& anchor) {
  if (anchor.side != Side::right || anchor.parent + 1 != next_dot(Lane::places)) return;
  Places& places = sequence.places();
  if (dot_of(sequence.step()) && first_chain(places).contains(anchor.parent)) {
    issue(Lane::places);
  } else {
    places.extended = true;
  }
}

Dot Editor::add_items(Node& sequence, ItemsView items, bool shown) {
  if (items.anchor.parent && !sequence.places().extended) end_first_chain(sequence, items.anchor);
  items.dots = issue(Lane::places, items.dots.length);
  // A peer may have named an element after this very place. It is then the element's first, and no move.
  if (items.element == items.dots.first) items.element = {};
  state_.add_items(sequence, items, shown);
  return items.dots.first;
}

/// Nothing can hang from an element that has no place, so each first gets one where it stands.
void Editor::give_places(Node& list) {
  state_.settle();
  const Places& places = list.places();
  for (const Dot id : places.placeless) add_items(list, {.anchor = places.anchor_at_end(), .element = id});
  state_.settle();
}

Anchor Editor::anchor_in_list(Node& list, std::size_t index) {
  give_places(list);
  assert(index <= list_size(&list));
  return list.places().anchor_at(index);
}

Node& Editor::insert_element(Node& list, std::size_t index) {
  if (siblings_in(list) != nullptr)
    return make_node(list, add_items(whole_list(list), {.anchor = anchor_among(list, index)}, true));
  Anchor anchor = anchor_in_list(list, index);
  // After the hollows of an empty list, a lone writer's places go on from its last, so refilling it makes no new run.
  // What that writer then puts first must stay with them, or others' elements could come between.
  const Places& places = list.places();
  if (index == 0 && (list_size(&list) == 0 || places.at(0).dots.first.writer == writer_))
    anchor = places.anchor_past_hidden();
  return make_element(list, add_items(list, {.anchor = anchor}, true));
}

void Editor::hollow_places(Node& element) {
  const Places& places = element.parent()->places();
  const Dot id = dot_of(element.step());
  while (!places.moves.of(id).empty()) state_.hollow({places.moves.of(id).front()});
  if (const Run* const first = places.find(id); first != nullptr && !first->element()) state_.hollow({id});
}

void Editor::move(Node& element, std::size_t index) { move_to(element, anchor_in_list(*element.parent(), index)); }

void Editor::move_to(Node& element, const Anchor& anchor) {
  hollow_places(element);
  add_items(*element.parent(), {.anchor = anchor, .element = dot_of(element.step())});
}

void Editor::splice(Node& text, std::size_t index, std::size_t deleted, std::string_view inserted) {
  Places& places = text.places();
  assert(places.is_text() && index + deleted <= places.extent().items);
  const bool has_marks = marks_key(*text.parent()) != nullptr;
  while (deleted > 0) {
    Slice slice = places.seek(index);
    slice.dots.length = std::min<std::uint64_t>(slice.dots.length, deleted);
    if (has_marks) drop_marks_on(*this, text, slice.dots);
    state_.hollow(slice);
    deleted -= slice.dots.length;
  }
  if (inserted.empty()) return;
  const std::uint64_t count = inserted.size() == 1 ? 1 : Extent::of(inserted).items;
  if (go_on_typing(text, index, inserted, count)) return;
  if (index > 0) places.seek(index - 1);
  const ItemsView items{{{}, count}, places.anchor_at(index), false, inserted};
  const bool may_reorder = places.has_loose_runs();
  const Dot first = has_marks ? type_among_marks(*this, text, index, items) : add_items(text, items);
  if (!may_reorder) places.note_position(first + (count - 1), index + count - 1);
}

}  // namespace aunar::detail
