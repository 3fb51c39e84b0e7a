#include "document/edit/transaction_paths.hpp"

#include "document/edit/write.hpp"
#include "document/json/spelling.hpp"
#include "document/read/render.hpp"
#include "document/read/spans.hpp"

namespace aunar::detail {

Node& existing_slot(Editor& editor, std::string_view path) {
  const Pointer pointer(path);
  Node* const slot = find_slot(editor.state().root(), pointer);
  if (slot == nullptr) refuse_missing(path);
  editor.drop_equals_around(*slot);
  return *slot;
}

Node& open_container(Editor& editor, std::string_view path, Tag container) {
  return editor.open(editor.make_slot(Pointer(path)), container, path);
}

Node& vacated(Editor& editor, Node& slot) {
  if (slot.role() != Role::none) slot.role() == Role::children ? refuse_children() : refuse_node();
  editor.state().clear(slot);
  return slot;
}

Node& inserted_element(Editor& editor, Node& list, std::size_t index, std::string_view path) {
  if (const std::size_t size = list_size(&list); index > size) {
    throw Error(ErrorCode::invalid_input, "index " + std::to_string(index) + " is past the end of the list at " +
                                              path_name(path) + ", which has " + std::to_string(size) + " elements");
  }
  return editor.insert_element(list, index);
}

Node& inserted_slot(Editor& editor, std::string_view path) {
  const Pointer pointer(path);
  const std::size_t last = pointer.size() - 1;
  const std::string_view token = pointer.size() > 0 ? pointer[last].rest() : "";
  std::optional<std::size_t> index = parse_index(token);
  if (!index && token != "-" && !token.starts_with('@')) {
    throw Error(ErrorCode::invalid_input,
                "to insert at " + path_name(path) + ", end the path in an index, or in - to append");
  }
  if (token.starts_with('@')) {
    Node& next = existing_slot(editor, path);
    if (!next.shows() || next.kind() != StepKind::element) refuse_missing(path);
    return editor.insert_element(*next.around(), index_of(next));
  }
  Node& list = editor.open(editor.make_slot(editor.state().root(), pointer, 0, last), Tag::list, pointer.prefix(last));
  return inserted_element(editor, list, index.value_or(list_size(&list)), pointer.prefix(last));
}

std::size_t text_index(const Places& text, std::size_t offset, Unit unit, std::string_view path) {
  const Measure measure = measure_of(unit);
  if (const auto index = text.index_at(offset, measure)) return *index;
  refuse_position(offset, text.extent().*measure, path);
}

void splice_text(Editor& editor, Node& text, std::size_t at, std::size_t deleted, std::string_view inserted, Unit unit,
                 std::string_view path) {
  const std::size_t first = text_index(text.places(), at, unit, path);
  const std::size_t end_offset = at + std::min(deleted, std::numeric_limits<std::size_t>::max() - at);
  const std::size_t end = deleted > 0 ? text_index(text.places(), end_offset, unit, path) : first;
  editor.splice(text, first, end - first, inserted);
}

Node* text_to_mark(Editor& editor, std::string_view path, std::size_t& from, std::size_t& to, Unit unit) {
  const Occupant text = text_at(editor.state(), path);
  if (from > to) {
    throw Error(ErrorCode::invalid_input,
                "the range from " + std::to_string(from) + " to " + std::to_string(to) + " ends before it starts");
  }
  if (text.content == nullptr && to > 0) refuse_position(to, 0, path);
  if (text.content == nullptr) return nullptr;
  from = text_index(text.content->places(), from, unit, path);
  to = text_index(text.content->places(), to, unit, path);
  if (from == to) return nullptr;
  editor.drop_equals_around(*text.slot);
  editor.drop_equals(*text.content);
  return text.content;
}

void edit_unless_same(Editor& editor, std::string_view path, FunctionRef<void(Node&)> edit) {
  editor.atomically([&] {
    const Editor::Savepoint start = editor.save();
    Node& slot = editor.make_slot(Pointer(path));
    const std::size_t arrived = editor.state().savepoint();
    edit(slot);
    if (editor.state().savepoint() == arrived) editor.try_roll_back(start);
  });
}

}  // namespace aunar::detail
