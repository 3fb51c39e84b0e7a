// The edits of `Handle`: those of `Transaction`, from a container that is remembered.

#include <aunar/document/handle.hpp>

#include "document/access.hpp"
#include "document/edit/moves.hpp"
#include "document/edit/transaction_paths.hpp"
#include "document/edit/write.hpp"
#include "document/read/render.hpp"

namespace aunar {
namespace detail {
namespace {

/// A merge can hide a node of a tree, by moving another, with no change to any marker.
bool is_in_view(const Node* node) noexcept {
  for (; node->is_in_tree(); node = node->parent()) {
    node = &tree_node_around(*node);
    if (!TreeNode::of(*node).is_in_view()) return false;
  }
  return true;
}

/// Whether getting to a container changes nothing, and leads there for as long as the markers stay as they are.
bool is_worth_remembering(const Node& container, std::string_view path) {
  for (const Node* node = &container; node != nullptr; node = node->parent()) {
    if (is_container(node->kind()) && live_containers(*node->parent()).size() > 1) return false;
  }
  return !container.is_in_tree() || path.find("/children/") == std::string_view::npos;
}

/// The way from a handle to its container, for one edit.
struct Way {
  Editor& editor;
  const std::string& path;
  Lookup& lookup;

  [[nodiscard]] Node* remembered(Tag container) const noexcept {
    const bool holds = lookup.layout == editor.state().layout() && lookup.kind == static_cast<std::uint8_t>(container);
    return holds && is_in_view(lookup.container) ? lookup.container : nullptr;
  }

  [[nodiscard]] Node& remember(Node& node, Tag container) const {
    if (is_worth_remembering(node, path))
      lookup = {editor.state().layout(), &node, static_cast<std::uint8_t>(container)};
    return node;
  }

  /// It is created if nothing shows.
  [[nodiscard]] Node& open(Tag container) const {
    Node* const node = remembered(container);
    return node != nullptr ? *node : remember(open_container(editor, path, container), container);
  }

  [[nodiscard]] Node& existing(Tag container) const {
    if (Node* const node = remembered(container)) return *node;
    if (!existing_slot(editor, path).shows()) refuse_missing(path);
    return open(container);
  }

  [[nodiscard]] Node& element() const {
    Node* const map = remembered(Tag::map);
    if (map != nullptr && map->kind() == StepKind::element) return *map;
    Node& element = element_to_move(editor, path);
    return element.has_marker({Tag::map}) ? remember(element, Tag::map) : element;
  }

  [[noreturn]] void refuse_absent(std::string_view token) const {
    std::string inner = path;
    append_token(inner, token);
    refuse_missing(inner);
  }
};

bool counts_items(const Places& text, Unit unit) noexcept {
  return unit == Unit::code_points || text.extent().*measure_of(unit) == text.extent().items;
}

Step step_to_key(std::string_view key) {
  check_utf8(key, "a key");
  return make_step(StepKind::key, key);
}

}  // namespace
}  // namespace detail

using detail::Editor;
using detail::Node;
using detail::Tag;

template <class Edit>
void Handle::edit(Transaction& tx, const Edit& edit) {
  Editor& editor = detail::Access::editor(tx);
  editor.atomically([&] { edit(editor, detail::Way{editor, path_, lookup_}); });
}

void Handle::splice(Transaction& tx, std::size_t at, std::size_t deleted, std::string_view text, Unit unit) {
  // A keystroke needs no savepoint, and no conversion of its position.
  if (deleted == 0 && text.size() == 1 && detail::is_ascii(text)) {
    Editor& editor = detail::Access::editor(tx);
    Node* const node = detail::Way{editor, path_, lookup_}.remembered(Tag::text);
    if (node != nullptr && detail::counts_items(node->places(), unit) && editor.go_on_typing(*node, at, text, 1))
      return;
  }
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    detail::check_utf8(text, "the text");
    splice_text(editor, way.open(Tag::text), at, deleted, text, unit, path_);
  });
}

void Handle::set(Transaction& tx, std::string_view key, Json value, Syntax syntax) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    replace(editor, editor.make_key(way.open(Tag::map), detail::step_to_key(key)), value, syntax);
  });
}

void Handle::set_string(Transaction& tx, std::string_view key, std::string_view value) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    Node& slot = vacated(editor, editor.make_key(way.open(Tag::map), detail::step_to_key(key)));
    editor.add_fact(slot, detail::encode_string(value));
  });
}

void Handle::remove(Transaction& tx, std::string_view key) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    Node* const slot = find_key(way.existing(Tag::map), detail::step_to_key(key));
    if (slot == nullptr || (!slot->shows() && remains_at(*slot).empty())) way.refuse_absent(key);
    editor.erase(*slot);
  });
}

void Handle::insert(Transaction& tx, std::size_t index, Json value, Syntax syntax) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    write(editor, inserted_element(editor, way.open(Tag::list), index, path_), value, syntax);
  });
}

void Handle::remove(Transaction& tx, std::size_t index) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    const Node& list = way.existing(Tag::list);
    if (index >= list_size(&list)) way.refuse_absent(std::to_string(index));
    editor.erase(element_at(list, index));
  });
}

void Handle::move(Transaction& tx, Handle& list, std::size_t index) {
  edit(tx, [&](Editor& editor, const detail::Way& way) {
    Node& element = way.element();
    Node& to = detail::Way{editor, list.path_, list.lookup_}.existing(Tag::list);
    check_same_list(element, &to, path_, list.path_);
    move_element(editor, element, to, index, path_);
  });
}

}  // namespace aunar
