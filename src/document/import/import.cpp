#include "document/import/import.hpp"

#include <numeric>
#include <ranges>
#include <set>

#include "codec/utf8.hpp"
#include "document/edit/write.hpp"
#include "document/import/likeness.hpp"
#include "document/json/spelling.hpp"
#include "document/read/render.hpp"
#include "document/state/value.hpp"

namespace aunar::detail {
namespace {

Matching identity(std::size_t size) {
  Matching matching(size);
  std::iota(matching.begin(), matching.end(), 0);
  return matching;
}

/// Applies the difference between two JSON values. With no base, the old one is what the document holds, and the
/// calls below are given null for it.
class Importer {
 public:
  Importer(Editor& editor, Syntax syntax) noexcept : editor_(editor), syntax_(syntax) {}

  void make_equal(Node& slot, Json& json) {
    const Occupants occupants = occupants_at(slot);
    if (occupants.size() == 1 && content_for(occupants[0], json) != nullptr) return edit(occupants[0], nullptr, json);
    if (occupants.empty() || !identical(view(slot), json)) replace(editor_, slot, json, syntax_);
  }

  /// A null `base` had nothing here.
  void apply(Node& slot, const Json* base, Json& json) {
    if (base != nullptr && identical(*base, json)) return;
    const Occupants occupants = occupants_at(slot);
    if (occupants.size() > 1) {
      const Json marked = view(slot);
      if (identical(marked, json)) return;
      if (base != nullptr && identical(marked, *base)) return replace(editor_, slot, json, syntax_);
    }
    for (const Occupant& occupant : std::views::reverse(occupants)) {
      if (occupant.is_value() || content_for(occupant, json) == nullptr) continue;
      if (base != nullptr && content_for(occupant, *base) != nullptr)
        return edit(occupant, content_for(occupant, *base), json);
      // Maps and sets that two writers create become one. Other containers are a conflict.
      const Json nothing = occupant.is(Tag::map) ? Json::object() : Json::array();
      if (occupant.is(Tag::map) || occupant.is(Tag::set)) return edit(occupant, &nothing, json);
    }
    auto old = base != nullptr ? find_equal(occupants, *base) : std::nullopt;
    if (occupants.size() == 1 && occupants[0].latest) old = occupants[0];
    if (old && old->is_value() && content_for(*old, json) != nullptr) return edit(*old, base, json);
    const bool already_there = find_equal(occupants, json).has_value();
    if (base != nullptr) remove_equal(slot, *base);
    if (!already_there) write(editor_, slot, json, syntax_);
  }

 private:
  [[nodiscard]] Json view(const auto& slot_or_occupant) const { return render(slot_or_occupant, {syntax_}); }

  [[nodiscard]] std::optional<Occupant> find_equal(const Occupants& occupants, const Json& json) const {
    const auto found =
        std::ranges::find_if(occupants, [&](const Occupant& occupant) { return identical(view(occupant), json); });
    return found != occupants.end() ? std::optional(*found) : std::nullopt;
  }

  /// The content of `json`, if `occupant` can be made equal to it and keep its kind.
  template <class J>
  [[nodiscard]] J* content_for(const Occupant& occupant, J& json) const {
    const auto [kind, content] = spelled(json, syntax_);
    bool fits =
        kind == (occupant.is_value() ? (occupant.latest ? Kind::latest : Kind::value) : kind_of(occupant.marker.tag));
    if (syntax_ == Syntax::plain) {
      if (occupant.is_value()) fits = fits || !json.is_structured() || tag_of(occupant.value) == Tag::whole;
      if (occupant.is(Tag::counter)) fits = fits_counter(json);
      if (occupant.is(Tag::text)) fits = json.is_string();
      if (occupant.is(Tag::set)) fits = json.is_array();
    }
    return fits ? content : nullptr;
  }

  void edit(const Occupant& occupant, const Json* base, Json& json) {
    Json& content = *content_for(occupant, json);
    if (occupant.is_value()) return edit_value(occupant, content);
    if (occupant.is(Tag::map)) return edit_map(*occupant.content, base, content);
    Json shown = view(occupant);
    Json& held = *content_for(occupant, shown);
    // Two writers who each add one to a counter have not made the same change.
    if (identical(base != nullptr && occupant.is(Tag::counter) ? *base : held, content)) return;
    Node& node = editor_.state().make_child(const_cast<Node&>(*occupant.slot), occupant.marker.step());
    editor_.drop_equals(node);
    const Json& old = base != nullptr ? *base : held;
    if (occupant.is(Tag::counter)) return edit_counter(node, held, old, content);
    if (occupant.is(Tag::set)) return edit_set(node, old, content);
    if (occupant.is(Tag::text)) return edit_text(node, held, base, content);
    edit_list(node, slots_of(occupant), held, base, content);
  }

  /// Plain JSON spells bytes as a string, which stands for those bytes where the document holds them.
  [[nodiscard]] std::optional<Payload> as_bytes_value(const Json& json) const {
    if (syntax_ != Syntax::plain || !json.is_string()) return std::nullopt;
    const auto bytes = from_base64(json.get_ref<const std::string&>());
    return bytes ? std::optional(make_payload(Tag::bytes, *bytes)) : std::nullopt;
  }

  void edit_value(const Occupant& occupant, const Json& json) {
    Node& slot = const_cast<Node&>(*occupant.slot);
    const auto bytes = tag_of(occupant.value) == Tag::bytes ? as_bytes_value(json) : std::nullopt;
    Payload value = bytes ? *bytes : encode_spelled(json, syntax_, slot.depth());
    if (value.view() == occupant.value) return;
    editor_.remove(occupant);
    occupant.latest ? editor_.add_latest(slot, value.view()) : editor_.add_fact(slot, std::move(value));
  }

  void edit_counter(Node& counter, const Json& held, const Json& old, const Json& json) {
    __extension__ const __int128 change = static_cast<__int128>(json.get<std::int64_t>()) - old.get<std::int64_t>();
    if (std::int64_t sum = 0; __builtin_add_overflow(held.get<std::int64_t>(), change, &sum)) {
      throw Error(ErrorCode::limit, "the change would overflow the 64-bit counter at " +
                                        path_name(pointer_to(*counter.parent()).value_or("")));
    }
    editor_.increment(counter, static_cast<std::uint64_t>(change));
  }

  void edit_map(Node& slot, const Json* base, Json& object) {
    if (base == nullptr) {
      each(slot.entries(), [&](Node& key) {
        if (key.shows() && !object.contains(spell_key(key.step().rest(), syntax_))) editor_.erase(key);
      });
    } else {
      for (const auto& [key, old] : base->get_ref<const Json::object_t&>()) {
        Node* const child = object.contains(key) ? nullptr : slot.find(key_step(key, syntax_));
        if (child != nullptr) remove_equal(*child, old);
      }
    }
    for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
      Node& child = editor_.state().make_child(slot, key_step(key, syntax_));
      base == nullptr ? make_equal(child, value) : apply(child, base->contains(key) ? &(*base)[key] : nullptr, value);
      value = nullptr;
    }
  }

  /// Removes what is at a slot only if it still equals `old`.
  void remove_equal(Node& slot, const Json& old) {
    if (!slot.shows()) return;
    if (identical(view(slot), old)) return editor_.remove_shown(slot);
    // Equal containers show one at a time.
    for (auto occupant = find_equal(occupants_at(slot), old); occupant;
         occupant = find_equal(occupants_at(slot), old)) {
      editor_.remove(*occupant);
      editor_.state().settle();
    }
  }

  void edit_set(Node& set, const Json& old_array, const Json& new_array) {
    const auto encode_all = [&](const Json& array) {
      std::set<Payload> members;
      for (const Json& member : array) {
        const auto bytes = as_bytes_value(member);
        const bool held = bytes && set.find(make_step(StepKind::member, bytes->view())) != nullptr;
        members.insert(held ? *bytes : encode_spelled(member, syntax_, set.depth() + 1));
      }
      return members;
    };
    const std::set<Payload> old_members = encode_all(old_array);
    const std::set<Payload> new_members = encode_all(new_array);
    for (const Payload& member : old_members) {
      if (!new_members.contains(member)) editor_.discard_member(set, member.view());
    }
    for (const Payload& member : new_members) {
      if (!old_members.contains(member)) editor_.add_member(set, member.view());
    }
  }

  void edit_text(Node& text, const Json& held, const Json* base, const Json& json) {
    const auto& old_text = (base != nullptr ? *base : held).get_ref<const std::string&>();
    const auto& new_text = json.get_ref<const std::string&>();
    check_utf8(old_text, "a text");
    check_utf8(new_text, "a text");
    const Matching to_new = match_text(old_text, new_text);
    const Matching to_held =
        base != nullptr ? match_text(old_text, held.get_ref<const std::string&>()) : identity(to_new.size());
    // `index` is in the text as it is edited, and `passed` is the same spot in the text as it was held.
    std::size_t index = 0;
    std::size_t passed = 0;
    const auto pass_to = [&](std::size_t held_index) { index += held_index - std::exchange(passed, held_index); };
    std::size_t old_index = 0;
    std::size_t new_index = 0;
    std::size_t new_byte = 0;
    for (const Gap& gap : gaps_of(to_new, Extent::of(new_text).items)) {
      for (; old_index < gap.old_begin; ++old_index) {
        if (to_held[old_index] != unmatched) pass_to(to_held[old_index] + 1);
      }
      const std::size_t count = gap.new_end - gap.new_begin;
      const std::size_t start = skip_code_points(new_text, new_byte, gap.new_begin - new_index);
      new_byte = skip_code_points(new_text, start, count);
      new_index = gap.new_end;
      editor_.splice(text, index, 0, std::string_view(new_text).substr(start, new_byte - start));
      index += count;
      while (old_index < gap.old_end) {
        const std::size_t first = to_held[old_index++];
        if (first == unmatched) continue;
        std::size_t end = first + 1;
        for (; old_index < gap.old_end && to_held[old_index] == end; ++old_index) ++end;
        pass_to(first);
        editor_.splice(text, index, end - first, "");
        passed = end;
      }
    }
  }

  void edit_list(Node& list, const std::vector<Node*>& elements, const Json& held, const Json* base, Json& array) {
    const Json& old = base != nullptr ? *base : held;
    const Matching to_new = match_elements(old, array);
    const Matching staying = keep_in_order(to_new);
    const Matching to_held = base != nullptr ? match_elements(old, held) : identity(old.size());
    Matching to_old(array.size(), unmatched);
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (to_new[i] != unmatched) {
        to_old[to_new[i]] = i;
      } else if (to_held[i] != unmatched && identical(held[to_held[i]], old[i])) {
        base != nullptr ? editor_.erase_shown(*elements[to_held[i]]) : editor_.erase(*elements[i]);
      }
    }
    const Node* previous = nullptr;
    const auto next_index = [&] {
      editor_.state().settle();
      return previous != nullptr ? index_of(*previous) + 1 : 0;
    };
    for (std::size_t i = 0; i < array.size(); ++i) {
      const std::size_t from = to_old[i];
      if (from != unmatched && to_held[from] != unmatched) {
        Node& element = *elements[to_held[from]];
        if (staying[from] == unmatched) editor_.move(element, next_index());
        base == nullptr ? make_equal(element, array[i]) : apply(element, &old[from], array[i]);
        previous = &element;
      } else if (from == unmatched || !identical(old[from], array[i])) {
        // It is new, or it was changed here while someone removed it.
        Node& element = editor_.insert_element(list, next_index());
        write(editor_, element, array[i], syntax_);
        previous = &element;
      }
    }
  }

  Editor& editor_;
  Syntax syntax_;
};

bool is_empty_root(const Node& slot, const Json& json) {
  return slot.parent() == nullptr && !slot.shows() && json.is_object() && json.empty();
}

}  // namespace

void import_json(Editor& editor, Node& slot, Json& json, Syntax syntax) {
  check_spelling_depth(json);
  if (!is_empty_root(slot, json)) Importer(editor, syntax).make_equal(slot, json);
}

void import_changes(Editor& editor, Node& slot, const Json& base, Json& json, Syntax syntax) {
  check_spelling_depth(base);
  check_spelling_depth(json);
  if (!is_empty_root(slot, json)) Importer(editor, syntax).apply(slot, &base, json);
}

}  // namespace aunar::detail
