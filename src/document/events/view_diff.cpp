// What `ViewDiff` notes before and after a change. view_diff_edits.cpp turns that into edits.

#include "document/events/view_diff.hpp"

#include <algorithm>

#include "document/json/spelling.hpp"
#include "document/state/placed_mark.hpp"
#include "document/state/rewrites.hpp"

namespace aunar::detail {
namespace {

void add_suspects_under(const Node& node, std::vector<const Node*>& slots) {
  if (node.is_suspect()) slots.push_back(&node);
  each(node.entries(), [&](const Node& child) { add_suspects_under(child, slots); });
  each(node.containers(), [&](const Node& child) { add_suspects_under(child, slots); });
}

bool same_values(const Conflict& left, const Conflict& right) {
  return left.kind == right.kind && std::ranges::equal(left.values, right.values, [](const Value& a, const Value& b) {
           return a.kind == b.kind && a.writers == b.writers && same_view(a.json, b.json);
         });
}

}  // namespace

ViewDiff::ViewDiff(State& state, const std::vector<std::string>& paths) : state_(state) {
  state.touch_passed_over();
  for (const Node* const node : state.touched()) see(*node);
  for (const Journal::Entry& entry : state.journal().entries) {
    if (entry.node != nullptr && entry.node->kind() == StepKind::text) seen_[entry.node].dots.push_back(entry.dots);
    const bool moves_marks = entry.action == Journal::Action::hollowed && entry.node->kind() == StepKind::text &&
                             any_came_back(entry.node->places(), entry.dots, &state.context());
    if (entry.action == Journal::Action::items_removed || moves_marks) seen_[entry.node].lost_items = true;
  }
  for (auto& [node, seen] : seen_) {
    normalize(seen.dots);
    if (node->has_places()) seen.reorderings = node->places().reorderings();
    if (node->kind() != StepKind::list) std::ranges::sort(seen.children, {}, &Node::step);
  }
  std::vector<const Node*> slots = possible_conflicts();
  add_conflicts_around_nodes(slots);
  state.as_before([&] {
    for (auto& [node, seen] : seen_) look(*node, seen);
    add_conflicts_around_nodes(slots);
    std::ranges::sort(slots);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    find_conflicts(slots, closed_);
    for (const std::string& path : paths) {
      Watched& watched = watched_.emplace_back(watch(path));
      for (const auto& [slot, conflict] : closed_) {
        if (watched.slot != nullptr && slot->within(*watched.slot)) watched.conflicts.push_back(slot);
      }
    }
  });
  for (auto& [node, seen] : seen_) {
    seen.reordered = node->has_places() && node->places().reorderings() != seen.reorderings;
  }
  note_mark_changes();

  Conflicts after;
  find_conflicts(slots, after);
  for (auto& now : after) {
    const auto earlier = std::ranges::equal_range(closed_, now.first, {}, &Conflicts::value_type::first);
    const auto same =
        std::ranges::find_if(earlier, [&](const auto& was) { return same_values(was.second, now.second); });
    if (same == earlier.end()) {
      opened_.push_back(std::move(now));
    } else {
      same->second.values.clear();
    }
  }
  std::erase_if(closed_, [](const auto& was) { return was.second.values.empty(); });
}

ViewDiff::Seen& ViewDiff::see(const Node& node) {
  const auto [entry, added] = seen_.try_emplace(&node);
  Seen& seen = entry->second;
  if (added && node.parent() != nullptr) see(*node.parent()).children.push_back(&node);
  return seen;
}

void ViewDiff::note_mark_changes() {
  const auto holds_marks = [](const Node* node) { return node->step() == marks_step(); };
  if (std::ranges::none_of(state_.touched(), holds_marks)) return;
  for (const Journal::Entry& entry : state_.journal().entries) {
    if (entry.action == Journal::Action::fact_removed && holds_marks(entry.node))
      mark_changes_[entry.node->parent()].removed.push_back(&state_.journal().facts[entry.saved]);
    if (entry.action != Journal::Action::facts_added) continue;
    state_.points().each_in(entry.dots, [&](Dot dot, const Node* node) {
      if (holds_marks(node)) mark_changes_[node->parent()].added.push_back(dot);
    });
  }
}

void ViewDiff::look(const Node& node, Seen& seen) const {
  if (node.kind() == StepKind::text) seen.stretches = stretches_of(seen.dots);
  if (node.kind() == StepKind::set) state_.member_orders().start(node);
  if (node.kind() == StepKind::member) seen.appearance.shows = node.shows();
  if (!is_slot(node.kind())) return;
  seen.appearance = appearance_of(node);
  if (node.role() == Role::tree_node) {
    seen.position = NodePosition::of(TreeNode::of(node));
  } else if (node.kind() == StepKind::element && seen.appearance.shows) {
    seen.index = index_of(node);
    seen.place = standing_place(node.parent()->places(), dot_of(node.step()));
  }
}

ViewDiff::Appearance ViewDiff::appearance_of(const Node& slot) {
  const Occupants occupants = occupants_at(slot);
  if (occupants.empty() && slot.parent() == nullptr) {
    // An empty root reads as a map with no keys. Keys that it hides would all appear at once.
    if (remains_at(slot).empty()) return {.shows = true, .container = Marker{Tag::map}};
    return {.shows = true, .json = Json::object()};
  }
  if (occupants.empty()) return {};
  if (occupants.size() > 1 || occupants[0].is_value() || occupants[0].is(Tag::counter)) {
    return {.shows = true, .json = render(slot, {})};
  }
  return {.shows = true, .container = occupants[0].marker};
}

std::vector<ViewDiff::Stretch> ViewDiff::stretches_of(const Ranges& dots) const {
  std::vector<Stretch> stretches;
  for (const DotRange& range : dots) {
    state_.runs().each_in(range, [&](const Slice& slice) {
      if (!slice.run->shown()) return;
      const std::string_view text = slice.text();
      stretches.push_back({Sequence::extent_before(*slice.run, slice.dots.first), Extent::of(text), std::string(text)});
    });
  }
  std::ranges::sort(stretches, {}, [](const Stretch& stretch) { return stretch.before.items; });
  return stretches;
}

ViewDiff::Watched ViewDiff::watch(const std::string& path) const {
  const Pointer pointer(path);
  const Node* const slot = find_slot(state_.root(), pointer);
  return {path, slot, slot == nullptr ? find_json(state_, pointer, {}) : std::nullopt};
}

/// The slots whose conflicts the change may have opened, closed or altered.
std::vector<const Node*> ViewDiff::possible_conflicts() const {
  std::vector<const Node*> slots;
  for (const auto& [node, seen] : seen_) {
    if (is_slot(node->kind()) && (node->is_suspect() || may_conflict(*node))) slots.push_back(node);
    if (!is_slot(node->kind()) || node->entries().empty()) continue;
    each(node->containers(), [&](const Node& container) {
      const Node* const margin =
          container.kind() == StepKind::text ? container.parent()->find(margin_step(container.step())) : nullptr;
      if (margin != nullptr && (margin->is_suspect() || (container.places().has_loose_runs() && may_conflict(*margin))))
        slots.push_back(margin);
    });
  }
  // Conflicts deep inside a container come and go with its marker. That leaves remains, so its slot is among these.
  boost::unordered_flat_set<const Node*> changed_markers;
  const Journal& journal = state_.journal();
  for (const Journal::Entry& entry : slots.empty() ? std::span<const Journal::Entry>() : journal.entries) {
    if (entry.action == Journal::Action::fact_removed && journal.facts[entry.saved].is_marker())
      changed_markers.insert(entry.node);
    if (entry.action != Journal::Action::facts_added) continue;
    state_.points().each_in(entry.dots, [&](Dot dot, const Node* node) {
      if (node->find_fact(dot)->is_marker()) changed_markers.insert(node);
    });
  }
  for (std::size_t i = slots.size(); i-- > 0;) {
    if (changed_markers.contains(slots[i])) add_suspects_under(*slots[i], slots);
  }
  return slots;
}

/// A conflict at a node of a tree holds its descendants, and those of a node that is hidden come and go with it.
void ViewDiff::add_conflicts_around_nodes(std::vector<const Node*>& slots) const {
  if (state_.suspects().empty()) return;
  boost::unordered_flat_set<const Node*> hiding_lists;
  for (const auto& [node, seen] : seen_) {
    const TreeNode* above = node->role() == Role::tree_node ? &TreeNode::of(*node) : nullptr;
    for (; above != nullptr; above = above->above()) {
      if (above->is_suspect()) slots.push_back(above);
      if (!above->is_map() && has_children(*above)) hiding_lists.insert(above->parent());
    }
  }
  if (hiding_lists.empty()) return;
  for (const Node* const slot : state_.suspects()) {
    for (const Node* at = slot; at->is_in_tree(); at = at->parent()) {
      if (hiding_lists.contains(at->parent())) slots.push_back(slot);
    }
  }
}

void ViewDiff::find_conflicts(const std::vector<const Node*>& slots, Conflicts& out) const {
  for (const Node* const slot : slots) {
    std::vector<Conflict> found;
    add_conflicts(state_, *slot, Syntax::plain, found);
    for (Conflict& conflict : found) out.emplace_back(slot, std::move(conflict));
  }
}

}  // namespace aunar::detail
