#include "document/invariants.hpp"

#include "document/access.hpp"
#include "document/read/overlap.hpp"
#include "document/read/view.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

class InvariantChecker {
 public:
  explicit InvariantChecker(const State& state) noexcept : state_(state) {}

  std::string_view check() && {
    expect(state_.journal().entries.empty() && state_.touched().empty(), "a change that has ended leaves no journal");
    const auto touch = [](const DotRange& left, const DotRange& right) { return left.end() >= right.first; };
    expect(std::ranges::adjacent_find(state_.context(), touch) == state_.context().end(), "ranges are maximal");
    check_node(state_.root());
    expect(facts_ == state_.points().size(), "the index has only the facts that are held");
    std::ptrdiff_t indexed_runs = 0;
    state_.runs().each([&](const Run& /*run*/) { ++indexed_runs; });
    expect(runs_ == indexed_runs, "the index has only the runs that are held");
    expect(suspects_ == state_.suspects().size(), "each suspect is a node of the state");
    return broken_;
  }

 private:
  void expect(bool holds, std::string_view invariant) noexcept {
    if (!holds && broken_.empty()) broken_ = invariant;
  }

  void check_node(const Node& node) {
    check_facts(node);
    if (node.has_places()) check_sequence(node.places());
    if (node.kind() == StepKind::list) check_elements(node);
    if (node.is_suspect()) ++suspects_;
    if (is_slot(node.kind()) && !node.is_suspect()) {
      expect(occupants_at(node).size() < 2 && remains_at(node).empty(), "a slot with a conflict is a suspect");
      const bool overlaps = is_margin(node) ? !overlapping_rewrites(node).empty()
                                            : overlapping_elements(node).size() + overlapping_returns(node).size() > 0;
      expect(!overlaps, "a slot with an overlap is a suspect");
      expect(node.role() != Role::tree_node || disputed_parents(TreeNode::of(node)).empty(),
             "a node with a disputed move is a suspect");
    }
    const std::size_t children = node.entries().size() + node.containers().size();
    const bool has_items = node.has_places() && !node.places().empty();
    expect(node.parent() == nullptr || !node.facts().empty() || children > 0 || has_items || has_children(node),
           "each node leads to a fact");
    const auto check_child = [&](const Node& child) {
      expect(child.parent() == &node && node.find(child.step()) == &child, "a node is found by its step");
      check_node(child);
    };
    each(node.entries(), check_child);
    each(node.containers(), check_child);
  }

  void check_facts(const Node& node) {
    Dot before;
    for (const Fact& fact : node.facts()) {
      Node* const* const indexed = state_.points().find(fact.dot);
      expect(std::exchange(before, fact.dot) < fact.dot, "a node's facts are in order of dot");
      expect(indexed != nullptr && *indexed == &node, "the index leads to each fact");
      expect(state_.context().contains(fact.dot) && in_lane({fact.dot}, Lane::facts), "a fact's dot is in the context");
      ++facts_;
    }
  }

  void check_sequence(const Places& places) {
    std::uint64_t shown = 0;
    for (Run* run = places.first(); run != nullptr; run = Sequence::next(*run), ++runs_) {
      const ItemsView items = run->items();
      expect(&Places::of(*run) == &places && state_.runs().find(items.dots.last()) == run,
             "the index leads to each run");
      expect(state_.context().contains(items.dots) && in_lane(items.dots, Lane::places),
             "a run's dots are in the context");
      expect(Sequence::extent_before(*run, run->first()).items == shown, "positions count the shown items before");
      if (run->shown()) shown += items.dots.length;
      if (places.is_text()) {
        expect(run->shown() != items.hollow, "a text shows its live items");
        expect(Extent::of(items.text).items == (items.hollow ? 0 : items.dots.length), "a live item is one code point");
      }
      Run* const parent = items.anchor.parent ? places.find(items.anchor.parent) : nullptr;
      expect(parent != nullptr || run->loose() == static_cast<bool>(items.anchor.parent),
             "an orphan hangs from the root");
      if (parent == nullptr || run->loose()) continue;
      const bool before = Sequence::precedes({run, items.dots}, {parent, {items.anchor.parent}});
      expect(before == (items.anchor.side == Side::left), "an item stands on its side of its parent");
    }
    expect(shown == places.extent().items, "a sequence's length is that of its shown runs");
  }

  void check_elements(const Node& list) {
    const Places& places = list.places();
    std::size_t showing = 0;
    each(list.entries(), [&](const Node& element) {
      if (!element.shows()) return;
      ++showing;
      const Dot id = dot_of(element.step());
      const Dot place = standing_place(places, id);
      expect(place ? places.find(place)->shown() : places.placeless.contains(id), "an element shows where it stands");
    });
    expect(showing == places.extent().items + places.placeless.size(), "each element shows once");
    if (!places.tree) return;
    std::size_t nodes = check_siblings(places, places.tree->top(), nullptr);
    each(list.entries(), [&](const Node& element) {
      if (!element.shows()) nodes += check_siblings(places, TreeNode::of(element).below(), &TreeNode::of(element));
    });
    expect(nodes == showing, "each node is under the top or under a removed node, once");
  }

  /// Returns how many nodes there are at any depth.
  std::size_t check_siblings(const Places& list, const Siblings& siblings, const TreeNode* parent) {
    std::size_t nodes = 0;
    std::size_t index = 0;
    siblings.each([&](const TreeNode& node) {
      expect(node.shows() && node.above() == parent, "a node is among its parent's children");
      expect(node.index() == index && siblings.before(node.seat()) == index,
             "siblings are in the order of their seats");
      expect(list.tree->fits(node, parent), "a tree nests within the limit");
      ++index;
      nodes += 1 + check_siblings(list, node.below(), &node);
    });
    return nodes;
  }

  const State& state_;
  std::size_t facts_ = 0;
  std::ptrdiff_t runs_ = 0;
  std::size_t suspects_ = 0;
  std::string_view broken_;
};

}  // namespace

std::string_view broken_invariant(const Document& document) {
  return InvariantChecker(Access::replica(document).committed()).check();
}

}  // namespace aunar::detail
