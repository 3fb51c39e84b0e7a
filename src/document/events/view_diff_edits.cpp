// From what `ViewDiff` noted to the edits of an event.

#include <algorithm>
#include <tuple>

#include "document/events/tallies.hpp"
#include "document/events/view_diff.hpp"
#include "document/facts/value.hpp"
#include "document/json/spelling.hpp"
#include "document/state/placed_mark.hpp"

namespace aunar::detail {

namespace {

std::string child_path(std::string path, std::string_view token) {
  append_token(path, token);
  return path;
}

std::string child_path(const std::string& path, std::size_t index) { return child_path(path, std::to_string(index)); }

}  // namespace

/// Goes down the touched nodes, for as long as a slot shows the same container as before.
class ViewDiff::Walk {
 public:
  Walk(const ViewDiff& diff, Unit unit, Syntax syntax, Event& event)
      : diff_(diff), measure_(measure_of(unit)), syntax_(syntax), edits_(event.edits), marks_(event.marks) {}

  void slot(const Node& node, const std::string& path) {
    const Seen* const was = seen(&node);
    if (was == nullptr) return;
    const Appearance& before = was->appearance;
    const Appearance now = appearance_of(node);
    if (!now.container || now.container != before.container) {
      if (now.shows == before.shows && !now.container && !before.container && same_view(now.json, before.json)) return;
      return now.shows ? replace(path, before.shows, node) : replace(path, before.shows, std::nullopt);
    }
    if (now.container->tag == Tag::map) {
      for (const Node* const key : was->children) {
        if (key->kind() == StepKind::key) slot(*key, child_path(path, key_of(*key)));
      }
      return;
    }
    const Node* const content = node.find(now.container->step());
    const Seen* const inside = seen(content);
    const bool is_marked = now.container->tag == Tag::text && content != nullptr && marks_key(node) != nullptr;
    if (inside != nullptr && (inside->reordered || (is_marked && inside->lost_items))) return replace(path, true, node);
    if (is_marked) marks(*content, inside, path);
    if (inside == nullptr) return;
    if (now.container->tag == Tag::set) set(*inside, path);
    if (now.container->tag == Tag::text) text(*inside, path);
    if (now.container->tag == Tag::list) content->places().tree ? nodes(node, *content, path) : list(*inside, path);
  }

  /// The same for the slot of a subscription, whose descendants in a tree are no children of it here.
  void subscribed(const Node& node, const std::string& path) {
    if (node.role() == Role::none) return slot(node, path);
    if (node.role() == Role::children) return nodes(node, node, path);
    const Seen* const was = seen(&node);
    const NodePosition now = NodePosition::of(TreeNode::of(node));
    if (now.is_plain_map && (was == nullptr || was->position.is_plain_map)) {
      slot(node, path);
      const Node& children = TreeNode::of(node).children();
      nodes(children, children, child_path(path, children_key));
    } else if (now.is_map && (was == nullptr ? seen(node.parent()) != nullptr : was->appearance.shows)) {
      replace(path, true, node);
    } else {
      slot(node, path);
    }
  }

  void replace(const std::string& path, bool showed, std::optional<Json> view) {
    if (view) {
      edits_.push_back({.kind = EditKind::set, .path = path, .value = std::move(*view), .replaces = showed});
    } else if (showed) {
      edits_.push_back({.kind = EditKind::remove, .path = path});
    }
  }

  void replace(const std::string& path, bool showed, const Node& slot) {
    replace(path, showed, find_view(slot));
    add_all_formatting(slot, path, measure_, marks_);
  }

  [[nodiscard]] std::optional<Json> find_view(const Node& slot) const {
    if (slot.shows()) return render(slot, {syntax_});
    return slot.parent() == nullptr ? std::optional(Json::object()) : std::nullopt;
  }

  [[nodiscard]] const Seen* seen(const Node* node) const {
    const auto found = diff_.seen_.find(node);
    return found != diff_.seen_.end() ? &found->second : nullptr;
  }

 private:
  void set(const Seen& was, const std::string& path) {
    std::vector<const Node*> changed = was.children;
    std::erase_if(changed, [&](const Node* member) { return member->shows() == seen(member)->appearance.shows; });
    if (changed.empty()) return;
    const auto value = [](const Node* member) { return member->step().rest(); };
    std::ranges::sort(changed, value_precedes, value);
    std::size_t gained = 0;
    for (const Node* const member : changed) {
      const bool added = member->shows();
      const std::size_t index = diff_.state_.member_orders().before(*member) + gained;
      added ? ++gained : --gained;
      edits_.push_back({.kind = added ? EditKind::insert : EditKind::remove,
                        .path = child_path(path, index),
                        .value = added ? spell_value(value(member), syntax_) : Json()});
    }
  }

  void marks(const Node& text, const Seen* was, const std::string& path) {
    static const MarkChanges none;
    const auto changes = diff_.mark_changes_.find(text.parent());
    Ranges added;
    for (const DotRange& dots : was != nullptr ? was->dots : Ranges())
      diff_.state_.context().each_missing(dots, [&](DotRange part) { added.push_back(part); });
    add_changed_formatting(diff_.state_, text, changes != diff_.mark_changes_.end() ? changes->second : none, added,
                           path, measure_, marks_);
  }

  void text(const Seen& was, const std::string& path) {
    const std::vector<Stretch> now = diff_.stretches_of(was.dots);
    auto gone = was.stretches.begin();
    auto come = now.begin();
    std::uint64_t deleted = 0;
    std::uint64_t inserted = 0;
    // Among the characters that stayed, the next stretch of each kind comes after this many.
    const auto next_gone = [&] {
      return gone != was.stretches.end() ? gone->before.*measure_ - deleted : counter_limit;
    };
    const auto next_come = [&] { return come != now.end() ? come->before.*measure_ - inserted : counter_limit; };
    while (gone != was.stretches.end() || come != now.end()) {
      const std::uint64_t stayed = std::min(next_gone(), next_come());
      Edit edit{.kind = EditKind::splice, .path = path, .at = static_cast<std::size_t>(stayed + inserted)};
      std::string characters;
      for (; next_gone() == stayed; ++gone) {
        edit.deleted += gone->extent.*measure_;
        deleted += gone->extent.*measure_;
      }
      for (; next_come() == stayed; ++come) {
        characters += come->text;
        inserted += come->extent.*measure_;
      }
      edit.value = std::move(characters);
      edits_.push_back(std::move(edit));
    }
  }

  /// The nodes of a tree under one of its arrays, which `holder` reads as.
  void nodes(const Node& holder, const Node& list, const std::string& path) {
    const Seen* const was = seen(&whole_list(list));
    if (was == nullptr) return;
    std::unordered_map<const TreeNode*, NodePosition> before;
    for (const Node* const node : was->children) before.emplace(&TreeNode::of(*node), seen(node)->position);
    std::optional<TreeDiff> diff =
        was->reordered || was->lost_items ? std::nullopt : TreeDiff::of(list, path, before, syntax_);
    if (!diff) return replace(path, true, holder);
    std::ranges::move(diff->edits, std::back_inserter(edits_));
    for (const auto& [inner, node] : diff->inserted) add_all_formatting(*node, inner, measure_, marks_);
    for (const auto& [inner, node] : diff->stayed) slot(*node, inner);
  }

  /// An element where it was, or where it is now.
  struct Stop {
    const Node* element;
    std::size_t index;
    bool arrives;
    /// The elements before it that stayed where they were.
    std::size_t stayed = 0;
  };

  void list(const Seen& was, const std::string& path) {
    std::vector<Stop> stops;
    std::vector<std::pair<std::size_t, const Node*>> survivors;
    for (const Node* const element : was.children) {
      const Seen& before = *seen(element);
      const bool shows = element->shows();
      if (shows && before.appearance.shows) survivors.emplace_back(index_of(*element), element);
      const bool stayed = shows && before.appearance.shows &&
                          before.place == standing_place(element->parent()->places(), dot_of(element->step()));
      if (before.appearance.shows && !stayed) stops.push_back({element, before.index, false});
      if (shows && !stayed) stops.push_back({element, index_of(*element), true});
    }
    rearrange(std::move(stops), path);
    std::ranges::sort(survivors);
    for (const auto& [index, element] : survivors) slot(*element, child_path(path, index));
  }

  /// Removes, inserts and moves. At any moment, a stop's index is the elements that stayed plus the occupied stops
  /// before it.
  void rearrange(std::vector<Stop> stops, const std::string& path) {
    std::ranges::sort(stops, {}, [](const Stop& stop) { return std::pair(stop.arrives, stop.index); });
    std::array<std::size_t, 2> earlier{};
    for (Stop& stop : stops) stop.stayed = stop.index - earlier[stop.arrives ? 1 : 0]++;
    std::ranges::stable_sort(stops, {}, &Stop::stayed);
    Tallies occupied(stops.size());
    std::unordered_map<const Node*, std::size_t> departures;
    for (std::size_t i = 0; i < stops.size(); ++i) {
      if (stops[i].arrives) continue;
      occupied.add(i, 1);
      departures[stops[i].element] = i;
    }
    const auto take = [&](std::size_t i, std::ptrdiff_t change) {
      occupied.add(i, change);
      return child_path(path, stops[i].stayed + occupied.before(i));
    };
    for (std::size_t i = 0; i < stops.size(); ++i) {
      const Node& element = *stops[i].element;
      if (!stops[i].arrives) {
        if (!element.shows()) edits_.push_back({.kind = EditKind::remove, .path = take(i, -1)});
      } else if (const auto departure = departures.find(&element); departure == departures.end()) {
        edits_.push_back({.kind = EditKind::insert, .path = take(i, 1), .value = render(element, {syntax_})});
        add_all_formatting(element, child_path(path, stops[i].index), measure_, marks_);
      } else {
        Edit move{.kind = EditKind::move, .from = take(departure->second, -1)};
        move.path = take(i, 1);
        if (move.path != move.from) edits_.push_back(std::move(move));
      }
    }
  }

  const ViewDiff& diff_;
  Measure measure_;
  Syntax syntax_;
  std::vector<Edit>& edits_;
  std::vector<Formatting>& marks_;
};

Event ViewDiff::event(std::size_t index, Unit unit, Syntax syntax) const {
  const Watched& before = watched_[index];
  Watched now = watch(before.path);
  Event event;
  Walk walk(*this, unit, syntax, event);
  if (now.slot != nullptr && now.slot == before.slot) {
    walk.subscribed(*now.slot, before.path);
  } else if (!before.inner || !now.inner || !same_view(*before.inner, *now.inner)) {
    const Seen* const was = walk.seen(before.slot);
    const bool showed = was != nullptr ? was->appearance.shows : before.slot != nullptr && before.slot->shows();
    now.slot != nullptr ? walk.replace(before.path, showed || before.inner, *now.slot)
                        : walk.replace(before.path, showed || before.inner, std::move(now.inner));
  }
  for (const auto& [slot, conflict] : opened_) {
    if (now.slot != nullptr && slot->within(*now.slot)) event.opened.push_back(conflict);
  }
  for (const auto& [slot, conflict] : closed_) {
    if (std::ranges::binary_search(before.conflicts, slot)) event.closed.push_back(conflict);
  }
  sort_conflicts(event.opened);
  sort_conflicts(event.closed);
  return event;
}

}  // namespace aunar::detail
