// JSON Patch (RFC 6902), with `incr`, `splice`, and the operations on marks.

#include <aunar/document/event.hpp>
#include <aunar/document/transaction.hpp>

#include "codec/utf8.hpp"
#include "document/edit/marks.hpp"
#include "document/edit/transaction_paths.hpp"
#include "document/edit/write.hpp"
#include "document/facts/value.hpp"
#include "document/json/spelling.hpp"
#include "document/read/render.hpp"

namespace aunar {
namespace detail {
namespace {

class Operation {
 public:
  Operation(Transaction& transaction, Editor& editor, const Json& json, Syntax syntax, Unit unit) noexcept
      : transaction_(transaction), editor_(editor), json_(json), syntax_(syntax), unit_(unit) {}

  void apply() {
    if (!json_.is_object()) refuse("it is not an object");
    const std::string& op = text("op");
    const std::string& path = text("path");
    if (const Node* const set = op == "add" || op == "remove" ? set_around(path) : nullptr) {
      edit_set(*set, op, path);
    } else if (json_.contains("typed") && (op == "add" || op == "replace")) {
      write_typed(op, path);
    } else if (op == "add") {
      Json value = member("value");
      write(editor_, target(path), value, syntax_);
    } else if (op == "remove") {
      require(path);
      transaction_.remove(path);
    } else if (op == "replace") {
      require(path);
      transaction_.set(path, member("value"), syntax_);
    } else if (op == "copy") {
      Json value = transaction_.to_json(text("from"), OnConflict::mark, Syntax::typed);
      write_copy_from_elsewhere(editor_, target(path), value);
    } else if (op == "move") {
      move(text("from"), path);
    } else if (op == "test") {
      if (!same(transaction_.to_json(path, OnConflict::mark, syntax_), member("value")))
        refuse("the value there is different");
    } else if (op == "incr") {
      if (!fits_counter(member("value"))) refuse("\"value\" must be an integer from -2^63 to 2^63-1");
      transaction_.increment(path, member("value").get<std::int64_t>());
    } else if (op == "splice") {
      splice(path, count("at"), json_.contains("delete") ? count("delete") : 0,
             json_.contains("text") ? text("text") : "");
    } else if (op == "mark" || op == "unmark" || op == "format") {
      format(op, path);
    } else {
      refuse("\"op\" must be add, remove, replace, move, copy, test, incr, splice, mark, unmark or format");
    }
  }

  /// For messages.
  [[nodiscard]] std::string title() const {
    const auto part = [&](const char* name) {
      return json_.is_object() && json_.contains(name) && json_[name].is_string() ? json_[name].get<std::string>() : "";
    };
    return part("op").empty() ? "" : " (" + part("op") + (part("path").empty() ? "" : " ") + part("path") + ")";
  }

 private:
  [[noreturn]] static void refuse(const std::string& cause) { throw Error(ErrorCode::invalid_input, cause); }

  const Json& member(const char* name) const {
    if (!json_.contains(name)) refuse("\"" + std::string(name) + "\" is missing");
    return json_[name];
  }
  const std::string& text(const char* name) const {
    if (!member(name).is_string()) refuse("\"" + std::string(name) + "\" must be a string");
    return member(name).get_ref<const std::string&>();
  }
  std::size_t count(const char* name) const {
    if (!fits_counter(member(name)) || member(name) < 0) {
      refuse("\"" + std::string(name) + "\" must be a whole number, 0 or more, with no quotes or decimal point");
    }
    return static_cast<std::size_t>(std::min<std::uint64_t>(member(name).get<std::uint64_t>(), SIZE_MAX / 2));
  }

  /// The RFC compares numbers by value.
  static bool same(const Json& held, const Json& wanted) {
    if (held.is_number_float() != wanted.is_number_float() || held.is_number_float()) return held == wanted;
    if (!held.is_structured() || held.type() != wanted.type() || held.size() != wanted.size())
      return identical(held, wanted);
    for (auto one = held.begin(), other = wanted.begin(); one != held.end(); ++one, ++other) {
      if ((held.is_object() && one.key() != other.key()) || !same(*one, *other)) return false;
    }
    return true;
  }

  /// Unlike Aunar's own edits, a patch creates no parents and leaves remains alone.
  Node& require(std::string_view path) const {
    Node* const slot = find_slot(editor_.state().root(), Pointer(path));
    if (slot == nullptr || (!slot->shows() && !path.empty())) refuse_missing(path);
    return *slot;
  }

  /// The empty slot that `add` writes to.
  Node& target(std::string_view path) {
    const Pointer pointer(path);
    if (pointer.size() > 0) {
      const Node& parent = require(pointer.prefix(pointer.size() - 1));
      const bool only_list = primary(parent, Tag::list) && !primary(parent, Tag::map);
      if (only_list || addresses_list(parent, pointer[pointer.size() - 1])) return inserted_slot(editor_, path);
    }
    Node& slot = editor_.make_slot(pointer);
    editor_.vacate(slot);
    return slot;
  }

  /// The slot that a path ends just inside, if that holds only a set and the last token is an index. Events and diffs
  /// speak of a set as of an array.
  [[nodiscard]] const Node* set_around(std::string_view path) const {
    const Pointer pointer(path);
    if (pointer.size() == 0 || !parse_index(pointer[pointer.size() - 1].rest())) return nullptr;
    const Node* const slot = find_slot(editor_.state().root(), Pointer(pointer.prefix(pointer.size() - 1)));
    return slot != nullptr && primary(*slot, Tag::set) && occupants_at(*slot).size() == 1 ? slot : nullptr;
  }

  void edit_set(const Node& slot, const std::string& op, const std::string& path) {
    const std::string outer = path.substr(0, path.rfind('/'));
    Node& set = open_container(editor_, outer, Tag::set);
    if (op == "add") {
      const bool is_typed = json_.contains("typed");
      const Payload value =
          encode_spelled(member(is_typed ? "typed" : "value"), is_typed ? Syntax::typed : syntax_, set.depth() + 1);
      return editor_.add_member(set, value.view());
    }
    const std::vector<std::string_view> members = members_of(*primary(slot, Tag::set));
    const std::size_t index = parse_index(std::string_view(path).substr(outer.size() + 1)).value_or(SIZE_MAX);
    if (index >= members.size()) refuse_missing(path);
    editor_.discard_member(set, members[index]);
  }

  /// A diff gives the kinds and the conflicts of a value beside its plain JSON. A counter stays the one that it is.
  void write_typed(const std::string& op, const std::string& path) {
    Json value = member("typed");
    if (op == "add") return write_copy_from_elsewhere(editor_, target(path), value);
    Node& slot = require(path);
    const Occupants held = occupants_at(slot);
    if (held.size() == 1 && held[0].is(Tag::counter) && !marks_a_conflict(value) &&
        spelled(value, Syntax::typed).kind == Kind::counter)
      return transaction_.import_json(path, std::move(value), Syntax::typed);
    editor_.drop_equals_around(slot);
    editor_.vacate(slot);
    write_copy_from_elsewhere(editor_, slot, value);
  }

  /// Says whether `path` leads to an array of the node's own tree. It is read as if the node had been taken out.
  bool move_in_tree(const Node& node, const std::string& from, const std::string& path) {
    const Pointer pointer(path);
    const Node* slot = &editor_.state().root();
    std::string before;
    for (std::size_t i = 0; i + 1 < pointer.size(); ++i) {
      std::string token(pointer[i].rest());
      const auto list = addresses_list(*slot, pointer[i]) ? primary(*slot, Tag::list) : std::nullopt;
      if (const auto index = parse_index(token);
          index && list && list->content == node.around() && *index >= index_of(node))
        token = std::to_string(std::max(*index, *index + 1));
      slot = follow(*slot, make_step(StepKind::key, token));
      if (slot == nullptr) return false;
      append_token(before, token);
    }
    if (pointer.size() == 0 || !addresses_list(*slot, pointer[pointer.size() - 1])) return false;
    const Node* const list = primary(*slot, Tag::list)->content;
    if (list == nullptr || &whole_list(*list) != node.parent()) return false;
    append_token(before, pointer[pointer.size() - 1].rest());
    transaction_.move(from, before);
    return true;
  }

  void move(const std::string& from, const std::string& path) {
    const Node& source = require(from);
    if (from == path) return;
    if (path.starts_with(from + '/')) refuse("a value cannot move into itself");
    const Pointer pointer(path);
    const std::size_t last = pointer.size() - 1;
    if (source.role() == Role::tree_node && move_in_tree(source, from, path)) return;
    if (source.kind() == StepKind::element && pointer.size() > 0 &&
        pointer.prefix(last) == from.substr(0, from.rfind('/'))) {
      const auto to = pointer[last].rest() == "-" ? list_size(source.around()) - 1 : parse_index(pointer[last].rest());
      if (to) return transaction_.move(from, *to);
    }
    Json value = transaction_.to_json(from, OnConflict::mark, Syntax::typed);
    // The copy has no remains in it, so they stay behind as a conflict.
    editor_.erase_shown(existing_slot(editor_, from));
    editor_.state().settle();
    write_copy_from_elsewhere(editor_, target(path), value);
  }

  /// Change events give a new text as a string, so a document that mirrors them must take a string for one.
  [[nodiscard]] std::optional<std::string> string_at(const std::string& path) const {
    const Node* const slot = find_slot(editor_.state().root(), Pointer(path));
    const Occupants occupants = slot != nullptr ? occupants_at(*slot) : Occupants();
    if (occupants.size() != 1 || !occupants[0].is_value() || tag_of(occupants[0].value) != Tag::string)
      return std::nullopt;
    return std::string(occupants[0].value.substr(1));
  }

  void format(const std::string& op, const std::string& path) {
    std::size_t from = count("from");
    std::size_t to = count("to");
    if (std::optional<std::string> string = string_at(path))
      transaction_.set(path, spell(Kind::text, std::move(*string), Syntax::typed), Syntax::typed);
    Node* const node = text_to_mark(editor_, path, from, to, unit_);
    const Expand expand = expand_in(json_);
    const auto mark_of = [&](const std::string& name, const Json& value) {
      check_mark_name(name);
      return SpelledMark{from, to, name, mark_value(value, syntax_), expand};
    };
    if (op != "format") {
      const SpelledMark mark = mark_of(text("name"), op == "mark" ? json_.value("value", Json(true)) : Json());
      if (node != nullptr) set_mark(editor_, *node, mark);
      return;
    }
    if (!member("attributes").is_object()) refuse("\"attributes\" must be an object");
    std::vector<SpelledMark> marks;
    for (const auto& [name, value] : member("attributes").get_ref<const Json::object_t&>())
      marks.push_back(mark_of(name, value));
    if (node != nullptr) set_attributes(editor_, *node, from, to, marks);
  }

  void splice(const std::string& path, std::size_t at, std::size_t deleted, const std::string& inserted) {
    std::optional<std::string> held = string_at(path);
    if (!held) return transaction_.splice(path, at, deleted, inserted, unit_);
    std::string& string = *held;
    const Measure measure = measure_of(unit_);
    const auto byte_at = [&](std::size_t offset) {
      std::size_t byte = 0;
      std::uint64_t passed = 0;
      for (std::size_t size = 0; passed < offset && byte < string.size(); byte += size) {
        size = code_point_size(string[byte]);
        passed += Extent::of(std::string_view(string).substr(byte, size)).*measure;
      }
      if (passed != offset) refuse_position(offset, Extent::of(string).*measure, path);
      return byte;
    };
    const std::size_t end = byte_at(at + deleted);
    const std::size_t start = byte_at(at);
    transaction_.set(path, string.replace(start, end - start, inserted));
  }

  Transaction& transaction_;
  Editor& editor_;
  const Json& json_;
  Syntax syntax_;
  Unit unit_;
};

}  // namespace
}  // namespace detail

void Transaction::patch(const Json& operations, Syntax syntax, Unit unit) {
  if (!operations.is_array()) throw Error(ErrorCode::invalid_input, "a patch is an array of operations");
  detail::check_spelling_depth(operations);
  editor_.atomically([&] {
    for (std::size_t i = 0; i < operations.size(); ++i) {
      detail::Operation operation(*this, editor_, operations[i], syntax, unit);
      try {
        editor_.atomically([&] { operation.apply(); });
      } catch (const Error& error) {
        throw Error(error.code(), "operation " + std::to_string(i + 1) + operation.title() + ": " + error.what());
      }
    }
  });
}

Json to_patch(const Edit& edit) {
  switch (edit.kind) {
    case EditKind::remove:
      return {{"op", "remove"}, {"path", edit.path}};
    case EditKind::move:
      return {{"op", "move"}, {"from", edit.from}, {"path", edit.path}};
    case EditKind::splice:
      return {{"op", "splice"}, {"path", edit.path}, {"at", edit.at}, {"delete", edit.deleted}, {"text", edit.value}};
    default:
      return {{"op", edit.replaces ? "replace" : "add"}, {"path", edit.path}, {"value", edit.value}};
  }
}

Json format_patch(const Formatting& formatting) {
  return {{"op", "format"},
          {"path", formatting.path},
          {"from", formatting.from},
          {"to", formatting.to},
          {"attributes", formatting.attributes}};
}

}  // namespace aunar
