#include "document/extract.hpp"

#include <algorithm>

namespace aunar::detail {
namespace {

std::uint32_t add_location(Facts& out, std::uint32_t parent, const Node& node) {
  out.locations.push_back({parent, node.step()});
  return static_cast<std::uint32_t>(out.locations.size());
}

/// Slices come in order of dot.
void add_slice(Facts& out, std::uint32_t location, const Slice& slice) {
  Items items = slice.items();
  if (out.spans.empty() || out.spans.back().location != location || !out.spans.back().items.continues_with(items)) {
    out.spans.push_back({location, std::move(items)});
  } else {
    out.spans.back().items.dots.length += items.dots.length;
    out.spans.back().items.text += items.text;
  }
}

void add_subtree(Facts& out, std::uint32_t location, const Node& node) {
  for (const Fact& fact : node.facts()) out.points.push_back({location, fact});
  if (node.has_places()) {
    std::vector<Run*> runs;
    for (Run* run = node.places().first(); run != nullptr; run = Sequence::next(*run)) runs.push_back(run);
    std::ranges::sort(runs, {}, &Run::first);
    for (Run* const run : runs) add_slice(out, location, {run, run->items.dots});
  }
  for (const Node* const child : node.sorted_children()) {
    const std::size_t entries = out.points.size() + out.spans.size();
    add_subtree(out, add_location(out, location, *child), *child);
    // An open change may have left the child empty.
    if (out.points.size() + out.spans.size() == entries) out.locations.pop_back();
  }
}

/// Chosen facts, and the steps that lead to them.
class Selection {
 public:
  void add(const Node& node, const Slice& slice) { picks_.push_back({&node, slice}); }

  void write(const Node& root, Facts& out) {
    if (picks_.empty()) return;
    const Node& first = *picks_.front().node;
    if (std::ranges::all_of(picks_, [&](const Pick& pick) { return pick.node == &first; })) {
      return write_picks(first, write_chain(first, out), out);
    }
    boost::unordered_flat_set<const Node*> seen;
    for (const Pick& pick : picks_) {
      for (const Node* node = pick.node; node != &root && seen.insert(node).second; node = node->parent()) {
        edges_.emplace_back(node->parent(), node);
      }
    }
    std::ranges::sort(edges_, [](const Edge& left, const Edge& right) {
      return left.first != right.first ? std::less()(left.first, right.first)
                                       : left.second->step() < right.second->step();
    });
    std::ranges::stable_sort(picks_, {}, &Pick::node);
    write_tree(root, 0, out);
  }

 private:
  /// A fact is a slice with no run.
  struct Pick {
    const Node* node;
    Slice slice;
  };
  using Edge = std::pair<const Node*, const Node*>;

  static std::uint32_t write_chain(const Node& node, Facts& out) {
    return node.parent() == nullptr ? 0 : add_location(out, write_chain(*node.parent(), out), node);
  }

  void write_picks(const Node& node, std::uint32_t location, Facts& out) const {
    for (const auto& [holder, slice] : std::ranges::equal_range(picks_, &node, {}, &Pick::node)) {
      if (slice.run != nullptr) {
        add_slice(out, location, slice);
      } else {
        out.points.push_back({location, *holder->find_fact(slice.dots.first)});
      }
    }
  }

  void write_tree(const Node& node, std::uint32_t location, Facts& out) const {
    write_picks(node, location, out);
    for (const auto& [parent, child] : std::ranges::equal_range(edges_, &node, {}, &Edge::first)) {
      write_tree(*child, add_location(out, location, *child), out);
    }
  }

  SmallVector<Pick, 4> picks_;
  std::vector<Edge> edges_;
};

}  // namespace

void extract(const State& state, Ranges dots, Facts& out) {
  Selection selection;
  for (const DotRange& range : dots) {
    if (in_lane(range, Lane::removals)) continue;
    if (!in_lane(range, Lane::places)) {
      state.points().each_in(range, [&](Dot dot, const Node* node) { selection.add(*node, {nullptr, {dot}}); });
    }
    if (!in_lane(range, Lane::facts)) {
      state.runs().each_in(range, [&](const Slice& slice) { selection.add(Places::of(*slice.run).node, slice); });
    }
  }
  out.context = std::move(dots);
  selection.write(state.root(), out);
}

void extract_all(const State& state, Ranges context, Facts& out) {
  out.context = std::move(context);
  // Growing by doubling would briefly need three times the room. There is about one location for each point.
  std::size_t points = 0;
  state.points().each([&](Dot, const Node*) { ++points; });
  out.points.reserve(points);
  out.locations.reserve(points + (points / 4));
  add_subtree(out, 0, state.root());
}

void extract_difference(const State& state, const Context& known, Facts& out) {
  if (known.empty()) return extract_all(state, out);
  const Context unseen = state.context().difference(known);
  const auto only_adds = [](DotRange dots) { return in_lane(dots, Lane::places) || in_lane(dots, Lane::facts); };
  if (std::ranges::all_of(unseen, only_adds)) return extract(state, {unseen.begin(), unseen.end()}, out);

  // It has missed a removal, and nothing says of what. So leave out only the live facts that it has seen.
  const Ranges all(state.context().begin(), state.context().end());
  Ranges live;
  for (const DotRange& range : intersect(all, {known.begin(), known.end()})) {
    state.points().each_in(range, [&](Dot dot, const Node*) { append(live, {dot}); });
    state.runs().each_in(range, [&](const Slice& slice) {
      if (!slice.run->items.hollow) append(live, slice.dots);
    });
  }
  normalize(live);
  extract(state, subtract(all, live), out);
}

void collect_dots(const Node& node, Ranges& dots) {
  for (const Fact& fact : node.facts()) append(dots, {fact.dot});
  if (node.has_places()) {
    for (Run* run = node.places().first(); run != nullptr; run = Sequence::next(*run)) append(dots, run->items.dots);
  }
  each(node.entries(), [&](const Node& child) { collect_dots(child, dots); });
  each(node.containers(), [&](const Node& child) { collect_dots(child, dots); });
}

}  // namespace aunar::detail
