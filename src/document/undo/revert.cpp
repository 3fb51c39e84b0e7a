// Reverting a transaction with new edits. What comes back keeps its identity: a container its owner, and an element
// its id. So paths stay good, and what peers wrote into a removed container shows again with it.

#include <algorithm>
#include <ranges>

#include "document/undo/record.hpp"

namespace aunar::detail {
namespace {

class Reverter {
 public:
  Reverter(Editor& editor, Renames& renames, std::uint64_t serial) noexcept
      : editor_(editor), state_(editor.state()), renames_(renames), serial_(serial) {}

  void revert(const UndoRecord& record) {
    std::vector<Target> targets;
    for (const Reversal& reversal : record.reversals) {
      Target target{&reversal, &state_.make_node(reversal.steps)};
      for (const DotRange& dots : reversal.added) {
        for (const DotRange& now : renames_.current(dots)) target.added.push_back(now);
      }
      if (!is_overwritten(target)) targets.push_back(std::move(target));
    }
    for (Target& target : targets) remove_added(target);
    for (Target& target : std::views::reverse(targets)) remove_added_markers(target);
    for (const Target& target : targets) bring_back_facts(target);
    for (const Target& target : targets) bring_back_items(target);
    state_.settle();
  }

 private:
  struct Target {
    const Reversal* reversal;
    Node* node;
    Ranges added;
    bool corrected = false;
  };

  /// Whether a peer has replaced what the transaction wrote here or further out. Its write then stands.
  bool is_overwritten(const Target& target) {
    if (overwritten_ != nullptr && target.node->within(*overwritten_)) return true;
    if (target.added.empty() || is_container(target.node->kind())) return false;
    if (std::ranges::any_of(target.node->facts(), [&](const Fact& fact) { return is_added(target, fact); }))
      return false;
    overwritten_ = target.node;
    return true;
  }

  static bool is_added(const Target& target, const Fact& fact) {
    return std::ranges::any_of(target.added, [&](const DotRange& dots) { return dots.contains(fact.dot); });
  }

  /// Whether every container around `node` shows, and `node` itself if it is one.
  static bool is_in_view(const Node& node) {
    for (const Node* at = &node; at->parent() != nullptr; at = at->parent()) {
      if (at->kind() == StepKind::key && !at->parent()->has_marker({Tag::map})) return false;
      if (is_container(at->kind()) && !at->parent()->has_marker(Marker::of(at->step()))) return false;
    }
    return true;
  }

  void remove_added(Target& target) {
    Node& node = *target.node;
    if (node.has_places()) {
      for (const DotRange& dots : target.added) state_.hollow(dots);
    } else if (node.kind() != StepKind::counter) {
      editor_.remove_facts(node, [&](const Fact& fact) { return !fact.is_marker() && is_added(target, fact); });
    } else if (is_in_view(node) && target.reversal->correction != 0) {
      editor_.increment(node, target.reversal->correction);
      target.corrected = true;
    }
  }

  /// A container that the transaction created goes, unless peers have written in it.
  void remove_added_markers(const Target& target) {
    Node& slot = *target.node;
    if (!is_slot(slot.kind())) return;
    state_.settle();
    for (const Occupant& container : live_containers(slot)) {
      const auto is_ours = [&](const Fact& fact) {
        return fact.is_marker() && Marker::of(fact) == container.marker && is_added(target, fact);
      };
      if (std::ranges::none_of(slot.facts(), is_ours)) continue;
      const bool in_use = container.is(Tag::counter) ? value_of_counter(container) != 0 : has_content(container);
      if (in_use && !target.reversal->revealed) continue;
      editor_.remove_facts(slot, is_ours);
      if (!in_use && !slot.has_marker(container.marker)) editor_.remove(container);
    }
  }

  void bring_back_facts(const Target& target) {
    Node& node = *target.node;
    const Reversal& reversal = *target.reversal;
    if (!reversal.in_conflict && !is_in_view(node)) return;
    if (reversal.correction != 0 && !target.corrected) editor_.increment(node, reversal.correction);
    // In order of dot, so that of several containers or stamps the same one is still the greatest.
    std::vector<const Fact*> facts;
    facts.reserve(reversal.removed.size());
    for (const Fact& fact : reversal.removed) facts.push_back(&fact);
    std::ranges::sort(facts, {}, [](const Fact* fact) {
      return std::pair(fact->tag() == Tag::latest ? Numbered::of(*fact).number : 0, fact->dot);
    });
    for (const Fact* const fact : facts) {
      Dot dot;
      if (fact->tag() == Tag::latest) {
        dot = editor_.add_latest(node, Numbered::of(*fact).bytes);
      } else {
        dot = editor_.add_fact(node, fact->is_marker() ? Marker::of(*fact).payload({}) : fact->payload);
      }
      renames_.add({fact->dot}, dot, serial_);
    }
  }

  void bring_back_items(const Target& target) {
    Node& node = *target.node;
    if (!node.has_places() || (!target.reversal->in_conflict && !is_in_view(node))) return;
    for (const Items& items : target.reversal->removed_items) bring_back(node, items, node.places().anchor_at_end());
    for (const Items& items : target.reversal->hollowed) {
      if (items.hollow) continue;
      // Each part goes just before its hollow, so what peers inserted between them is still between them.
      Ranges hollows;
      Slicer slicer(items);
      Dot next = items.dots.first;
      for (const DotRange& now : renames_.current(items.dots)) {
        hollows.clear();
        state_.runs().each_in(now, [&](const Slice& slice) { hollows.push_back(slice.dots); });
        for (const DotRange& dots : hollows) {
          const Items part = slicer.take({next + (dots.first.counter - now.first.counter), dots.length});
          bring_back(node, part, Sequence::anchor_before(*state_.runs().find(dots.first), dots.first), dots.first);
        }
        next = next + now.length;
      }
    }
  }

  /// Adds new items for `lost` at `anchor`. They take over from the dots that start at `known_as`.
  void bring_back(Node& sequence, const Items& lost, Anchor anchor, Dot known_as = {}) {
    if (!known_as) known_as = lost.dots.first;
    if (lost.hollow || sequence.kind() == StepKind::text) {
      const Dot first = editor_.add_items(sequence, {lost.dots, anchor, lost.hollow, lost.text});
      return renames_.add({known_as, lost.dots.length}, first, serial_);
    }
    const Places& places = sequence.places();
    for (std::uint64_t i = 0; i < lost.dots.length; ++i) {
      const Dot id = lost.element_at(lost.dots.first + i);
      const Dot standing = standing_place(places, id);
      // A peer may have removed the element since, or moved it.
      const Node* const element = sequence.find(make_step(StepKind::element, id));
      if (element == nullptr || (!element->shows() && remains_at(*element).empty())) continue;
      if (standing && !places.find(standing)->items.hollow) continue;
      const Dot place = editor_.add_items(sequence, {.anchor = anchor, .element = id});
      renames_.add({known_as + i}, place, serial_);
      anchor = {place};
    }
  }

  Editor& editor_;
  State& state_;
  Renames& renames_;
  std::uint64_t serial_;
  const Node* overwritten_ = nullptr;
};

}  // namespace

void revert(Editor& editor, const UndoRecord& record, Renames& renames, std::uint64_t serial) {
  Reverter(editor, renames, serial).revert(record);
}

}  // namespace aunar::detail
