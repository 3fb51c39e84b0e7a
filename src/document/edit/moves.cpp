#include "document/edit/moves.hpp"

#include <algorithm>

#include "document/edit/overlaps.hpp"
#include "document/edit/transaction_paths.hpp"

namespace aunar::detail {
namespace {

[[noreturn]] void refuse_move(std::string_view path, const std::string& where) {
  throw Error(ErrorCode::invalid_input, "cannot move " + path_name(path) + " " + where);
}

/// The length of `list` once the element is in it.
std::size_t size_with(const Node& list, const Node& element) noexcept {
  return list_size(&list) + (element.around() == &list ? 0 : 1);
}

}  // namespace

Node& element_to_move(Editor& editor, std::string_view path) {
  Node& element = existing_slot(editor, path);
  if (!element.shows()) refuse_missing(path);
  if (element.kind() != StepKind::element)
    throw Error(ErrorCode::wrong_kind, path_name(path) + " is not an element of a list or a node of a tree");
  return element;
}

void check_same_list(const Node& element, const Node* list, std::string_view path, std::string_view to) {
  if (list != nullptr && &whole_list(*list) == element.parent()) return;
  refuse_move(path, std::string("out of its ") + (element.role() == Role::tree_node ? "tree" : "list") + ", to " +
                        path_name(to));
}

void move_element(Editor& editor, Node& element, Node& list, std::size_t to, std::string_view path) {
  if (const std::size_t size = size_with(list, element); to >= size) {
    refuse_move(path, "to index " + std::to_string(to) + ": the list " +
                          (element.around() == &list ? "has " : "would have ") + std::to_string(size) + " elements");
  }
  const std::size_t from = element.around() == &list ? index_of(element) : SIZE_MAX;
  const std::size_t before = to > from ? to + 1 : to;
  if (element.role() == Role::tree_node) return editor.move_node(TreeNode::of(element), list, before);
  if (from != to) editor.move(element, before);
}

void move_to_path(Editor& editor, Node& element, std::string_view path, std::string_view to) {
  const Pointer pointer(to);
  const std::string_view token = pointer.size() > 0 ? pointer[pointer.size() - 1].rest() : "";
  std::optional<std::size_t> index = parse_index(token);
  const bool names_sibling = token.starts_with('@');
  if (!index && token != "-" && !names_sibling)
    refuse_move(path, "to " + path_name(to) + ": end that path in an index, or in - for the end");

  const std::size_t tokens = pointer.size() - (names_sibling ? 0 : 1);
  const auto [slot, reached] = reach(editor.state().root(), pointer, tokens);
  if (reached < tokens || !slot->shows()) refuse_missing(pointer.prefix(tokens));
  const std::optional<Occupant> array = names_sibling ? std::nullopt : primary(*slot, Tag::list);
  Node* list = array ? array->content : nullptr;
  if (names_sibling && slot->kind() == StepKind::element) list = slot->around();
  check_same_list(element, list, path, to);
  if (names_sibling) {
    index = index_of(*slot);
    if (element.around() == list && index_of(element) < *index) --*index;
  }
  move_element(editor, element, *list, index.value_or(size_with(*list, element) - 1), path);
}

bool settle_move(Editor& editor, Node& slot, std::size_t side, std::string_view path) {
  if (slot.role() != Role::tree_node) return false;
  TreeNode& node = TreeNode::of(slot);
  const std::vector<Dot> parents = disputed_parents(node);
  if (parents.empty()) return false;
  check_side(side, parents.size(), path);
  if (side == 0) {
    editor.affirm(node);
    return true;
  }
  const TreeNode* const parent = node.parent()->places().tree->find(parents[side]);
  if (parents[side] && (parent == nullptr || !parent->is_map() || !parent->is_in_view()))
    refuse_move(path, "under " + format_element_id(parents[side]) + ", which has been removed");
  Node& list = parent != nullptr ? parent->children() : *node.parent();
  const Choices choices(node);
  const Dot place = std::ranges::find(choices.all, parents[side], &Choices::Choice::parent)->place;
  editor.move_node(node, list, siblings_in(list)->before({place, node.id()}));
  return true;
}

}  // namespace aunar::detail
