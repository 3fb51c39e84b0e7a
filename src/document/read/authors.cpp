#include "document/read/authors.hpp"

#include <algorithm>
#include <map>

#include "document/facts/value.hpp"
#include "document/read/pointer.hpp"

namespace aunar::detail {
namespace {

void credit_dot(Value& value, const State& state, Dot dot) {
  value.writers.push_back(dot.writer);
  if (state.bylines() != nullptr) date(value, state, dot);
}

/// Remains have no marker, so theirs are the writers of the facts inside.
void credit_inside(Value& value, const State& state, const Node& node, bool own_facts) {
  const auto credit_child = [&](const Node& child) { credit_inside(value, state, child, true); };
  if (own_facts) {
    for (const Fact& fact : node.facts()) {
      if (!state.is_byline(fact.dot)) credit_dot(value, state, fact.dot);
    }
    each(node.containers(), credit_child);
  }
  if (node.kind() == StepKind::text)
    node.places().each_shown([&](const Run& run) { credit_dot(value, state, run.dots().last()); });
  each(node.entries(), credit_child);
  if (has_children(node)) TreeNode::of(node).below().each(credit_child);
}

/// Lists who wrote each value under a slot.
class Blamer {
 public:
  Blamer(const State& state, Measure measure) noexcept : state_(state), measure_(measure) {}

  void add_slot(const Node& slot, const std::string& path) {
    const Occupants occupants = occupants_at(slot);
    std::vector<Value> credits(occupants.size());
    credit(state_, occupants, Sight::shown, credits);
    for (std::size_t i = 0; i < occupants.size(); ++i) {
      const std::size_t before = all.size();
      if (!occupants[i].is_value() && occupants[i].content != nullptr) add_content(occupants[i], path);
      if (all.size() > before || slot.role() == Role::children) continue;
      add(path, credits[i]);
      if (occupants[i].is(Tag::text)) all.back().from = all.back().to = 0;
    }
  }

  void add(std::string path, const Value& credited) {
    all.push_back({std::move(path), credited.author, credited.time});
  }

  std::vector<Blame> all;

 private:
  void add_content(const Occupant& container, const std::string& path) {
    const auto inner = [&](std::string_view token) {
      std::string longer = path;
      append_token(longer, token);
      return longer;
    };
    std::size_t index = 0;
    if (container.is(Tag::text)) {
      add_text(container.content->places(), path);
    } else if (container.is(Tag::counter)) {
      if (!container.content->facts().empty()) add_facts(*container.content, path);
    } else if (container.is(Tag::set)) {
      for (const std::string_view member : members_of(container))
        add_facts(*container.content->find(make_step(StepKind::member, member)), inner(std::to_string(index++)));
    } else {
      for (const Node* const slot : slots_of(container))
        add_slot(*slot, inner(container.is(Tag::map) ? key_of(*slot) : std::to_string(index++)));
    }
  }

  void add_facts(const Node& node, std::string path) {
    Value latest;
    for (const Fact& fact : node.facts()) date(latest, state_, fact.dot);
    add(std::move(path), latest);
  }

  void add_text(const Places& text, const std::string& path) {
    std::size_t at = 0;
    text.each_shown([&](const Run& run) {
      Slicer slicer(run.items());
      const auto add_part = [&](DotRange dots, const Byline* byline) {
        Blame part{path};
        if (byline != nullptr) std::tie(part.author, part.time) = std::pair(byline->author, Time(byline->minute));
        part.from = at;
        if (at == 0 || all.back().author != part.author || all.back().time != part.time) all.push_back(std::move(part));
        all.back().to = at += Extent::of(slicer.take_text(dots)).*measure_;
      };
      state_.bylines() != nullptr ? state_.bylines()->each_part(run.dots(), add_part) : add_part(run.dots(), nullptr);
    });
  }

  const State& state_;
  Measure measure_;
};

}  // namespace

void date(Value& value, const State& state, Dot dot) {
  const Byline* const byline = state.bylines() != nullptr ? state.bylines()->covering(dot) : nullptr;
  if (byline == nullptr) return;
  const Time time = byline->minute;
  if (value.time && (time != value.time ? time < value.time : byline->author <= value.author)) return;
  value.author = byline->author;
  value.time = time;
}

void credit(const State& state, const Occupants& occupants, Sight sight, std::vector<Value>& values) {
  const Node& slot = *occupants[0].slot;
  std::map<std::string_view, Value*> by_value;
  std::map<Marker, Value*> by_marker;
  for (std::size_t i = 0; i < occupants.size(); ++i) {
    const Occupant& occupant = occupants[i];
    (occupant.is_value() ? by_value[occupant.value] : by_marker[occupant.marker]) = &values[i];
    if (!occupant.is_value() && !occupant.dot)
      credit_inside(values[i], state, *occupant.content, !occupant.is(Tag::map));
  }
  if (const Occupants all = live_containers(slot); sight == Sight::shown && all.size() > by_marker.size()) {
    const auto last = last_equals(all, sight);
    for (std::size_t i = 0; i < all.size(); ++i) by_marker.emplace(all[i].marker, by_marker[all[last[i]].marker]);
  }
  for (const Fact& fact : slot.facts()) {
    Value* value = fact.is_marker() ? by_marker[Marker::of(fact)] : nullptr;
    if (fact.is_value()) value = by_value[fact.tag() == Tag::latest ? Numbered::of(fact).bytes : fact.payload.view()];
    if (value != nullptr) credit_dot(*value, state, fact.dot);
  }
  for (Value& value : values) {
    std::ranges::sort(value.writers);
    value.writers.erase(std::ranges::unique(value.writers).begin(), value.writers.end());
  }
}

std::vector<Blame> blame(const State& state, std::string_view path, Measure measure) {
  const Pointer pointer(path);
  const auto [slot, tokens] = reach(state.root(), pointer, pointer.size());
  Blamer blamer(state, measure);
  if (slot->shows()) blamer.add_slot(*slot, std::string(pointer.prefix(tokens)));
  // A path may go on into a set.
  if (tokens < pointer.size()) std::erase_if(blamer.all, [&](const Blame& one) { return one.path != path; });
  if (blamer.all.empty() && !path.empty() && slot->role() != Role::children) refuse_missing(path);
  return std::move(blamer.all);
}

}  // namespace aunar::detail
