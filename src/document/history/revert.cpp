// To go back to a past state is to undo all that has happened since, as if that were one transaction. So what comes
// back keeps its identity, and comes back once if two replicas do it. What an undo would leave, such as a counter's
// value, is then made equal directly.

#include "document/history/revert.hpp"

#include <set>

#include "document/access.hpp"
#include "document/edit/write.hpp"
#include "document/format/extract.hpp"
#include "document/import/importer.hpp"
#include "document/json/marks_spelling.hpp"
#include "document/read/render.hpp"
#include "document/replica.hpp"
#include "document/undo/record.hpp"

namespace aunar {
namespace detail {
namespace {

bool has_a_path(const Node* slot) { return slot != nullptr && slot->shows() && pointer_to(*slot); }

void join_all(State& state, const State& other) {
  Facts facts;
  extract(other, {other.context().begin(), other.context().end()}, facts);
  state.join(facts);
}

/// Notes where each node of each tree stands.
void note_positions(Editor& editor, const Node& node) {
  if (node.role() == Role::tree_node) {
    const TreeNode& placed = TreeNode::of(node);
    editor.note_stood(
        node, node.shows() ? std::optional(State::Shift{id_of(placed.above()), placed.seat().place}) : std::nullopt);
  }
  each(node.entries(), [&](const Node& child) { note_positions(editor, child); });
  each(node.containers(), [&](const Node& child) { note_positions(editor, child); });
}

/// What would revert all that leads from `past` to `present`.
UndoRecord record_since(const State& past, const State& present) {
  Facts facts;
  extract_all(past, facts);
  State copy(facts);
  const Clock stopped = [] { return 0; };
  Editor editor(copy, random_writer(), stopped);
  note_positions(editor, copy.root());
  join_all(copy, present);
  copy.touch_passed_over();
  return record_for_undo(editor, SIZE_MAX / 2).value();
}

void add_descendants(const Node* node, std::set<Dot>& ids) {
  if (node == nullptr || node->role() != Role::tree_node) return;
  TreeNode::of(*node).below().each([&](const Node& child) {
    ids.insert(dot_of(child.step()));
    add_descendants(&child, ids);
  });
}

/// Reverts one slot, which the past shows.
class Rewinder {
 public:
  Rewinder(Editor& editor, const State& past, const Node& old)
      : editor_(editor), state_(editor.state()), past_(past), old_(old), steps_(steps_to(old)) {}

  /// With `only_children`, a node of a tree keeps its own members.
  void undo(bool only_children) {
    const Node* const slot = find_node(state_.root(), steps_);
    stays_put_ = slot != nullptr && slot->shows();
    only_children_ = only_children;
    add_descendants(slot, elements_);
    add_descendants(&old_, elements_);
    if (!stays_put_ && old_.kind() == StepKind::element) elements_.insert(dot_of(old_.step()));

    UndoRecord record = record_since(past_, state_);
    std::erase_if(record.reversals, [&](Reversal& reversal) { return !narrow(reversal); });
    for (Reversal& reversal : record.reversals) spare_what_is_back(reversal);
    Renames renames;
    revert(editor_, record, UndoStack::undo, renames, 0);
    editor_.settle();
  }

 private:
  /// Leaves of a reversal what concerns the slot, and says whether anything may.
  bool narrow(Reversal& reversal) const {
    const std::vector<Step>& steps = reversal.steps;
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(steps, steps_).in1 - steps.begin());
    if (shared == steps_.size()) {
      if (stays_put_ && steps.size() == shared) spare_placements(reversal);
      return !only_children_;
    }
    if (elements_.empty() || shared + 1 < steps_.size()) return false;
    if (steps.size() > shared) return elements_.contains(dot_of(steps[shared]));
    narrow_places(reversal);
    return true;
  }

  void spare_placements(Reversal& reversal) const {
    const Node* const node = find_node(state_.root(), reversal.steps);
    for (const Fact& fact : node->facts()) {
      if (is_placement(fact)) reversal.added = subtract(reversal.added, {{fact.dot}});
    }
    std::erase_if(reversal.removed, is_placement);
    reversal.placed = reversal.plain_move = false;
    reversal.stood.reset();
  }

  /// Of the list around the slot.
  void narrow_places(Reversal& reversal) const {
    Ranges added;
    for (const DotRange& dots : std::exchange(reversal.added, {})) {
      state_.runs().each_in(dots, [&](const Slice& slice) {
        for (Dot dot = slice.dots.first; dot < slice.dots.end(); dot = dot + 1) {
          if (elements_.contains(slice.items().element_at(dot))) append(reversal.added, {dot});
        }
      });
    }
    reversal.removed_items.clear();
    for (const Items& items : std::exchange(reversal.hollowed, {})) {
      for (Dot dot = items.dots.first; dot < items.dots.end(); dot = dot + 1) {
        if (elements_.contains(items.element_at(dot)))
          reversal.hollowed.push_back({.dots = {dot}, .element = items.element});
      }
    }
  }

  /// What has been written again since, or has been brought back, need not go and come once more.
  void spare_what_is_back(Reversal& reversal) {
    Node* const node = find_node(state_.root(), reversal.steps);
    if (node == nullptr) return;
    if (node->kind() == StepKind::counter) return spare_counts(*node, reversal);
    Ranges back;
    for (const auto* const lost : {&reversal.hollowed, &reversal.removed_items}) {
      for (const Items& items : *lost) {
        if (!items.hollow) std::ranges::copy(editor_.known().with_returns(items.dots), std::back_inserter(back));
      }
    }
    bool wrote = false;
    for (const Fact* const fact : facts_among(*node, reversal.added)) {
      const auto equal = std::ranges::find(reversal.removed, fact->payload, &Fact::payload);
      if (equal == reversal.removed.end() || fact->is_marker() || is_placement(*fact)) {
        wrote = wrote || is_write(*fact);
        continue;
      }
      reversal.removed.erase(equal);
      back.push_back({fact->dot});
    }
    normalize(back);
    reversal.added = subtract(reversal.added, back);
    reversal.wrote = wrote;
  }

  /// A counter that is still there is corrected afterwards.
  void spare_counts(Node& counter, Reversal& reversal) {
    const Marker marker = Marker::of(counter.step());
    const Node* const old = find_node(past_.root(), std::span(reversal.steps).first(reversal.steps.size() - 1));
    if (old == nullptr || !old->has_marker(marker)) state_.clear(counter);
    reversal = {.steps = std::move(reversal.steps)};
  }

  Editor& editor_;
  State& state_;
  const State& past_;
  const Node& old_;
  std::vector<Step> steps_;
  bool stays_put_ = false;
  bool only_children_ = false;
  /// The others of its list or tree that go back with it, and itself if it is to come back to its place.
  std::set<Dot> elements_;
};

/// Replicas in one state that each do this write the same fact, so that it counts once.
void correct_counter(Editor& editor, const Occupant& counter, std::int64_t wanted) {
  const std::uint64_t amount =
      static_cast<std::uint64_t>(wanted) - static_cast<std::uint64_t>(value_of_counter(counter));
  if (amount == 0) return;
  Node& node = editor.state().make_child(const_cast<Node&>(*counter.slot), counter.marker.step());
  Writer writer = stable_hash(amount, counter.dot.writer);
  for (const Step& step : steps_to(node)) writer = stable_hash(writer, step.view());
  for (const Fact& fact : node.facts()) writer = stable_hash(writer + fact.dot.counter, fact.dot.writer);
  const Dot dot{writer, lane_start(Lane::facts) + 1};
  if (editor.known().contains(dot)) return editor.increment(node, amount);
  editor.return_fact(node, {dot, Tally{dot, amount}.payload()});
}

void make_like(Editor& editor, Node& slot, const Node& old);

/// Says false, and changes nothing, unless the two hold the same elements or are maps.
bool make_members_like(Editor& editor, const Occupant& container, const Occupant& old) {
  const std::vector<Node*> slots = slots_of(container);
  const std::vector<Node*> old_slots = slots_of(old);
  if (container.is(Tag::list)) {
    if (!std::ranges::equal(slots, old_slots, {}, &Node::step, &Node::step)) return false;
    for (std::size_t i = 0; i < slots.size(); ++i) make_like(editor, *slots[i], *old_slots[i]);
    return true;
  }
  const auto key = [](const Node* slot) { return make_step(StepKind::key, key_of(*slot)); };
  for (Node* const slot : slots) {
    if (const Node* const was = find_key(*old.slot, key(slot)); was == nullptr || !was->shows()) editor.erase(*slot);
  }
  for (const Node* const was : old_slots) make_like(editor, editor.make_key(*container.content, key(was)), *was);
  return true;
}

void make_like(Editor& editor, Node& slot, const Node& old) {
  editor.settle();
  const Occupants held = occupants_at(slot);
  const Occupants wanted = occupants_at(old);
  if (held.size() == 1 && wanted.size() == 1 && !held[0].is_value() && wanted[0].is(held[0].marker.tag)) {
    if (held[0].is(Tag::counter)) return correct_counter(editor, held[0], value_of_counter(wanted[0]));
    const bool has_members = (held[0].is(Tag::map) && slot.role() == old.role()) || held[0].is(Tag::list);
    if (has_members && make_members_like(editor, held[0], wanted[0])) return;
  }
  Json json = render(old, {Syntax::typed});
  if (!held.empty() && identical(render(slot, {Syntax::typed}), json)) return;
  if (marks_a_conflict(json)) {
    editor.vacate(slot);
    return write_copy(editor, slot, json);
  }
  if (wanted[0].is(Tag::text)) json.emplace(marks_member, Json::array());
  Importer(editor, Syntax::typed, {}, Importer::Target::document).run(slot, nullptr, json);
}

/// The present's node for a slot of the past, with a marker for each container on the way.
Node& make_way(Editor& editor, const Node& old, std::string_view path) {
  Node* node = &editor.state().root();
  for (const Step& step : steps_to(old)) {
    const Marker marker = is_container(kind_of(step)) ? Marker::of(step) : Marker{Tag::map};
    if (is_slot(node->kind()) && !node->has_marker(marker)) {
      editor.settle();
      if (node->shows()) {
        const std::string outer = path_name(pointer_to(*node).value_or(""));
        throw Error(ErrorCode::wrong_kind, "what held " + path_name(path) + " has been replaced: revert " + outer);
      }
      editor.add_marker(*node, marker);
    }
    node = &editor.state().make_child(*node, step);
  }
  return *node;
}

/// The past's slot for one of the present. In a list that the past did not have, that is the one at the same path.
const Node* counterpart(const Node& slot, const State& past, const Pointer& pointer, bool& is_itself) {
  const Node* node = &past.root();
  for (const Step& step : steps_to(slot)) {
    is_itself = !is_container(kind_of(step)) || node->has_marker(Marker::of(step));
    if (!is_itself) return find_slot(past.root(), pointer);
    node = node->find(step);
    if (node == nullptr) return nullptr;
  }
  return node;
}

}  // namespace

void revert_to(Editor& editor, std::string_view path, const State& past) {
  State& state = editor.state();
  if (!state.context().covers(past.context()))
    throw Error(ErrorCode::invalid_input, "the state to revert to is not an earlier one of this document");
  const Pointer pointer(path);
  Node* slot = find_slot(state.root(), pointer);
  if (slot != nullptr && !slot->shows() && pointer.size() > 0) slot = nullptr;
  bool only_children = slot != nullptr && slot->role() == Role::children;
  bool is_itself = true;
  const Node* old = slot != nullptr ? counterpart(only_children ? *slot->parent() : *slot, past, pointer, is_itself)
                                    : find_slot(past.root(), pointer);
  if (!has_a_path(old)) {
    if (slot == nullptr) refuse_missing(path);
    return only_children ? editor.vacate(*slot) : editor.erase(*slot);
  }
  if (!is_itself) return make_like(editor, *slot, *old);
  if (old->role() == Role::children) std::tie(old, only_children) = std::pair(old->parent(), true);

  Node& target = make_way(editor, *old, path);
  Rewinder(editor, past, *old).undo(only_children && slot != nullptr);
  only_children = only_children && slot != nullptr;
  make_like(editor, only_children ? *slot : target, only_children ? TreeNode::of(*old).children() : *old);
  editor.settle();
}

}  // namespace detail

void Transaction::revert(std::string_view path, const Document& past) {
  const detail::State& old = detail::Access::replica(past).whole();
  editor_.atomically([&] { revert_to(editor_, path, old); });
}

}  // namespace aunar
