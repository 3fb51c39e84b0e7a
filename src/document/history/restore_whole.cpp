// Bringing back the whole of a removed record is an undo of its removal, made from what the store kept of it.
//
// The remains go and come back with the rest. If they were only left standing, a replica that dropped them meanwhile
// would leave holes in the record.

#include "document/edit/resolve.hpp"
#include "document/edit/transaction_paths.hpp"
#include "document/history/removed.hpp"
#include "document/state/rewrites.hpp"
#include "document/undo/record.hpp"

namespace aunar {
namespace detail {
namespace {

class Restorer {
 public:
  Restorer(Editor& editor, const Facts& kept) : editor_(editor), state_(editor.state()), was_(kept) {}

  void restore(Node& slot) {
    include_earlier_removals(slot);
    const Node& old = was_.make_node(steps_to(slot));
    add_outermost(slot, old);
    if (slot.role() == Role::tree_node) add_other_nodes(TreeNode::of(slot), *old.parent());
    if (slot.kind() == StepKind::element) add_places(*old.parent());

    normalize(remains_);
    state_.remove(remains_);
    state_.settle();
    UndoRecord record;
    for (auto& [steps, reversal] : reversals_) {
      std::ranges::stable_sort(reversal.removed_items, {}, &Items::hollow);
      record.reversals.push_back(std::move(reversal));
    }
    Renames renames;
    revert(editor_, record, UndoStack::undo, renames, 0);
  }

 private:
  /// Remains of a container that was removed before the one around it come back too, and so need their own `was`.
  /// That of a tree's node will not do, since it has its ancestors as they were then.
  void include_earlier_removals(const Node& slot) {
    for (const Node* const inner : state_.suspects()) {
      const Node* outer = inner->parent();
      while (outer != nullptr && outer != &slot) outer = outer->parent();
      if (outer == nullptr || inner->role() == Role::tree_node) continue;
      if (const RemovedRecords::Record* const record = editor_.removed->find(*inner)) was_.merge(record->facts);
    }
  }

  Reversal& at(const Node& node) {
    std::vector<Step> steps = steps_to(node);
    return reversals_.try_emplace(steps, Reversal{.steps = steps, .hidden = true}).first->second;
  }

  [[nodiscard]] bool is_newer(const Fact& fact) const noexcept { return was_.points().find(fact.dot) == nullptr; }

  /// Whatever else the slot has stays as it is.
  void add_outermost(const Node& slot, const Node& old) {
    for (const Occupant& remains : remains_at(slot)) {
      for (const Fact& fact : old.facts()) {
        if (fact.is_marker() && Marker::of(fact) == remains.marker) at(slot).removed.push_back(fact);
      }
      if (remains.is(Tag::map)) {
        add_children(slot.entries(), old.entries());
        continue;
      }
      add(remains.content, old.find(remains.marker.step()));
      if (!remains.is(Tag::text)) continue;
      for (const Step& margin : {marks_step(), margin_step(remains.marker.step())}) {
        if (slot.find(margin) != nullptr || old.find(margin) != nullptr) add(slot.find(margin), old.find(margin));
      }
    }
    add_facts(&slot, &old, [](const Fact& fact) { return fact.tag() == Tag::extension; });
  }

  /// Its descendants, old and new, and those of its ancestors that were removed with it.
  void add_other_nodes(const TreeNode& node, const Node& old_list) {
    const Node& list = *node.parent();
    each(old_list.entries(), [&](const Node& old) {
      const Node* const present = list.find(old.step());
      if (present != &node && (present == nullptr || !present->shows())) add(present, &old);
    });
    add_new_nodes(node, old_list);
  }

  void add_new_nodes(const TreeNode& node, const Node& old_list) {
    node.below().each([&](const TreeNode& child) {
      if (child.shows()) add(&child, old_list.find(child.step()));
      add_new_nodes(child, old_list);
    });
  }

  void add_places(const Node& old_list) {
    old_list.places().each([&](const Run& run) { at(old_list).hollowed.push_back(run.items().copy()); });
  }

  /// A location as it is and as it was, of which either may be null.
  void add(const Node* node, const Node* old) {
    const Node& either = node != nullptr ? *node : *old;
    // Whoever wrote a slot anew had seen what it held, as a rule.
    const auto replaces = [&](const Fact& fact) { return fact.tag() != Tag::extension && is_newer(fact); };
    if (node != nullptr && is_slot(node->kind()) && std::ranges::any_of(node->facts(), replaces)) old = nullptr;
    add_facts(node, old, [](const Fact& /*any*/) { return true; });
    if (either.has_places()) add_items(node, old);
    static const NodeSet none;
    add_children(node != nullptr ? node->entries() : none, old != nullptr ? old->entries() : none);
    add_children(node != nullptr ? node->containers() : none, old != nullptr ? old->containers() : none);
  }

  void add_children(const NodeSet& present, const NodeSet& old) {
    each(present, [&](const Node& child) { add(&child, old.find(child.step())); });
    each(old, [&](const Node& child) {
      if (present.find(child.step()) == nullptr) add(nullptr, &child);
    });
  }

  void add_facts(const Node* node, const Node* old, FunctionRef<bool(const Fact&)> chosen) {
    const FactView present = node != nullptr ? node->facts() : FactView(nullptr, 0);
    for (const Fact& fact : present) {
      if (!chosen(fact) || (is_margin(*node) && node->step() != marks_step())) continue;
      at(*node).removed.push_back(fact);
      remains_.push_back({fact.dot});
    }
    for (const Fact& fact : old != nullptr ? old->facts() : FactView(nullptr, 0)) {
      const auto succeeds = [&](const Fact& other) {
        if (fact.tag() == Tag::tally && other.tag() == Tag::tally)
          return Tally::of(fact).beginning == Tally::of(other).beginning;
        return is_placement(fact) && is_placement(other) && is_newer(other);
      };
      if (chosen(fact) && state_.points().find(fact.dot) == nullptr && !was_.is_byline(fact.dot) &&
          std::ranges::none_of(present, succeeds))
        at(*old).removed.push_back(fact);
    }
  }

  void add_items(const Node* node, const Node* old) {
    if (node != nullptr) {
      node->places().each([&](const Run& run) {
        Items& items = at(*node).removed_items.emplace_back(run.items().copy());
        items.hollow = items.hollow && !run.shown();
        remains_.push_back(run.dots());
      });
    }
    if (old == nullptr) return;
    old->places().each([&](const Run& run) {
      Ranges here;
      state_.runs().each_in(run.dots(), [&](const Slice& slice) { append(here, slice.dots); });
      Slicer slicer(run.items());
      for (const DotRange& dots : subtract({run.dots()}, here)) at(*old).removed_items.push_back(slicer.take(dots));
    });
  }

  Editor& editor_;
  State& state_;
  State was_;
  std::map<std::vector<Step>, Reversal> reversals_;
  Ranges remains_;
};

}  // namespace
}  // namespace detail

void Transaction::restore_whole(std::string_view path) {
  editor_.atomically([&] {
    detail::Node& slot = existing_slot(editor_, path);
    const detail::Occupants remains = remains_to_settle(slot, path);
    const detail::RemovedRecords::Record* const was =
        editor_.removed != nullptr ? editor_.removed->find(slot) : nullptr;
    if (was == nullptr) {
      throw Error(ErrorCode::not_found, "this store has not kept what " + detail::path_name(path) +
                                            " held before it was removed. A store has that until it is compacted, if "
                                            "it keeps history or had the write before it took the removal");
    }
    detail::Restorer(editor_, was->facts).restore(slot);
    restore_containers(editor_, slot, remains);
  });
}

}  // namespace aunar
