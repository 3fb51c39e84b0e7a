#include "document/read/render.hpp"

#include <algorithm>
#include <map>

#include "document/json/spelling.hpp"
#include "document/state/value.hpp"

namespace aunar::detail {
namespace {

Json render_map(const Thing& map, const Style& style) {
  Json::object_t object;
  for (const Node* const slot : slots_of(map, style.sight)) {
    object.emplace_hint(object.end(), spell_key(slot->step().rest(), style.syntax), render(*slot, style));
  }
  return object;
}

/// Remains have no marker, so theirs are the writers of the facts inside.
void add_writers_inside(const Node& node, bool own_facts, std::vector<Writer>& writers) {
  if (own_facts) {
    for (const Fact& fact : node.facts()) writers.push_back(fact.dot.writer);
    each(node.containers(), [&](const Node& child) { add_writers_inside(child, true, writers); });
  }
  if (node.kind() == StepKind::text) {
    for (const Run* run = node.places().first(); run != nullptr; run = Sequence::next(*run)) {
      if (run->shown) writers.push_back(run->first().writer);
    }
  }
  each(node.entries(), [&](const Node& child) { add_writers_inside(child, true, writers); });
}

/// Gives each value the writers of its thing, and of any equal container that therefore does not show.
void add_writers(const Things& things, Sight sight, std::vector<Value>& values) {
  const Node& slot = *things[0].slot;
  std::map<std::string_view, std::vector<Writer>*> by_value;
  std::map<Marker, std::vector<Writer>*> by_marker;
  for (std::size_t i = 0; i < things.size(); ++i) {
    const Thing& thing = things[i];
    (thing.is_value() ? by_value[thing.value] : by_marker[thing.marker]) = &values[i].writers;
    if (!thing.is_value() && !thing.dot) add_writers_inside(*thing.content, !thing.is(Tag::map), values[i].writers);
  }
  if (const Things all = marked_containers(slot); sight == Sight::shown && all.size() > by_marker.size()) {
    const auto last = last_equals(all, sight);
    for (std::size_t i = 0; i < all.size(); ++i) by_marker.emplace(all[i].marker, by_marker[all[last[i]].marker]);
  }
  for (const Fact& fact : slot.facts()) {
    std::vector<Writer>* writers = fact.is_marker() ? by_marker[Marker::of(fact)] : nullptr;
    if (fact.is_value()) writers = by_value[fact.tag() == Tag::latest ? Numbered::of(fact).bytes : fact.payload.view()];
    if (writers != nullptr) writers->push_back(fact.dot.writer);
  }
  for (Value& value : values) {
    std::ranges::sort(value.writers);
    value.writers.erase(std::ranges::unique(value.writers).begin(), value.writers.end());
  }
}

/// Follows the rest of a pointer into a set or a value taken whole.
std::optional<Json> look_inside(const Reached& reached, const Pointer& pointer) {
  const Things things = things_at(*reached.slot);
  if (things.size() != 1 || !(things[0].is_value() || things[0].is(Tag::set))) return std::nullopt;
  Json whole = render(things[0], {});
  Json* at = &whole;
  for (std::size_t i = reached.tokens; i < pointer.size(); ++i) {
    const std::string token(pointer[i].rest());
    const auto index = parse_index(token);
    if (at->is_array() ? !index || *index >= at->size() : !at->contains(token)) return std::nullopt;
    at = at->is_array() ? &(*at)[*index] : &(*at)[token];
  }
  return std::move(*at);
}

}  // namespace

Json render(const Thing& thing, const Style& style) {
  if (thing.is_value()) {
    Json value = spell_value(thing.value, style.syntax);
    return thing.latest ? spell(Kind::latest, std::move(value), style.syntax) : std::move(value);
  }
  if (thing.is(Tag::map)) return render_map(thing, style);
  if (thing.is(Tag::counter)) return spell(Kind::counter, value_of_counter(thing), style.syntax);
  if (thing.is(Tag::text)) return spell(Kind::text, text_of(thing), style.syntax);
  Json::array_t array;
  if (thing.is(Tag::list)) {
    for (const Node* const slot : slots_of(thing, style.sight)) array.push_back(render(*slot, style));
    return array;
  }
  for (const std::string_view member : members_of(thing)) array.push_back(spell_value(member, style.syntax));
  return spell(Kind::set, std::move(array), style.syntax);
}

Json render(const Node& slot, const Style& style) {
  if (slot.is_plain() && slot.facts().size() == 1 && slot.facts()[0].tag() < Tag::latest) {
    return spell_value(slot.facts()[0].payload.view(), style.syntax);
  }
  const Things things = things_at(slot, style.sight);
  if (things.size() == 1 || style.policy == OnConflict::pick) return render(things.back(), style);
  if (style.policy == OnConflict::fail) {
    throw Error(ErrorCode::conflict, path_name(*pointer_to(slot)) + " has " + std::to_string(things.size()) +
                                         " values that were written concurrently");
  }
  Json marked = Json::object();
  // A null that is to become an array is left broken if memory runs out.
  Json& sides = marked[conflict_key] = Json::array();
  for (const Thing& thing : things) sides.push_back(render(thing, style));
  return marked;
}

std::vector<Value> to_values(const Things& things, const Style& style) {
  std::vector<Value> values;
  if (things.empty()) return values;
  for (const Thing& thing : things) {
    const Kind value_kind = thing.latest ? Kind::latest : Kind::value;
    values.push_back({thing.is_value() ? value_kind : kind_of(thing.marker.tag), render(thing, style)});
  }
  add_writers(things, style.sight, values);
  return values;
}

std::optional<Json> find_json(const State& state, const Pointer& pointer, const Style& style) {
  const Reached reached = reach(state.root(), pointer, pointer.size());
  if (reached.tokens < pointer.size()) {
    std::optional<Json> inner = look_inside(reached, pointer);
    if (!inner || style.syntax == Syntax::plain) return inner;
    return spell_value(encode_value(*inner, 0).view(), style.syntax);
  }
  if (reached.slot->shows()) return render(*reached.slot, style);
  if (pointer.size() > 0) return std::nullopt;
  return Json::object();
}

std::vector<Value> get(const State& state, std::string_view path, Syntax syntax) {
  const Pointer pointer(path);
  const Reached reached = reach(state.root(), pointer, pointer.size());
  if (reached.tokens == pointer.size() && reached.slot->shows()) return to_values(things_at(*reached.slot), {syntax});
  std::optional<Json> json = find_json(state, pointer, {syntax});
  if (!json) return {};
  if (pointer.size() == 0) return {Value{Kind::map, std::move(*json)}};
  std::vector<Value> inside{{Kind::value, std::move(*json)}};
  add_writers(things_at(*reached.slot), Sight::shown, inside);
  return inside;
}

Json to_json(const State& state, std::string_view path, OnConflict policy, Syntax syntax) {
  std::optional<Json> json = find_json(state, Pointer(path), {syntax, policy});
  if (!json) refuse_missing(path);
  return std::move(*json);
}

Thing sequence_at(const Node& slot, std::string_view path) {
  for (const Tag tag : {Tag::list, Tag::text}) {
    if (const auto found = primary(slot, tag)) return *found;
  }
  throw Error(ErrorCode::wrong_kind,
              path_name(path) + " holds " + describe(things_at(slot)) + ", not a list or a text");
}

Measure measure_of(Unit unit) noexcept {
  if (unit == Unit::code_points) return &Extent::items;
  return unit == Unit::utf8 ? &Extent::utf8 : &Extent::utf16;
}

std::size_t size(const State& state, std::string_view path, Unit unit) {
  const Node* const slot = find_slot(state.root(), Pointer(path));
  if (slot == nullptr || !slot->shows()) return 0;
  const Thing thing = sequence_at(*slot, path);
  if (thing.is(Tag::list) || thing.content == nullptr) return list_size(thing.content);
  return thing.content->places().extent().*measure_of(unit);
}

void add_conflicts(const Node& slot, Syntax syntax, std::vector<Conflict>& out) {
  const std::optional<std::string> path = pointer_to(slot);
  if (!path) return;
  if (const Things things = things_at(slot); things.size() > 1) {
    out.push_back({*path, ConflictKind::values, to_values(things, {syntax})});
  }
  if (const Things remains = remains_at(slot); !remains.empty()) {
    out.push_back({*path, ConflictKind::removed, to_values(remains, {.syntax = syntax, .sight = Sight::remains})});
  }
}

void sort_conflicts(std::vector<Conflict>& conflicts) {
  std::ranges::sort(conflicts, {}, [](const Conflict& conflict) { return std::tie(conflict.path, conflict.kind); });
}

std::vector<Conflict> conflicts(const State& state, std::string_view path, Syntax syntax) {
  std::vector<Conflict> all;
  const Node* const top = find_slot(state.root(), Pointer(path));
  if (top == nullptr) return all;
  if (top->entries().size() + top->containers().size() == 0) {
    add_conflicts(*top, syntax, all);
    return all;
  }
  for (const Node* const slot : state.suspects()) {
    if (slot->within(*top)) add_conflicts(*slot, syntax, all);
  }
  sort_conflicts(all);
  return all;
}

}  // namespace aunar::detail
