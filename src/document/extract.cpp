#include "document/extract.hpp"

#include <algorithm>

#include "document/encoder.hpp"

namespace aunar::detail {
namespace {

/// Takes a walk of a state as `Encoder` does, and lays it flat.
struct Flattener {
  Facts& out;

  std::uint32_t add_location(std::uint32_t parent, const Step& step) {
    out.locations.push_back({parent, step});
    return static_cast<std::uint32_t>(out.locations.size());
  }
  void add_point(std::uint32_t location, const Fact& fact) { out.points.push_back({location, fact}); }
  void add_span(std::uint32_t location, Items items) { out.spans.push_back({location, std::move(items)}); }
};

/// Adds slices, which are in order of dot, as maximal spans.
template <class Sink, class Slices>
void add_slices(Sink& sink, std::uint32_t location, const Slices& slices) {
  for (auto slice = slices.begin(); slice != slices.end();) {
    Items items = slice->items();
    for (++slice; slice != slices.end(); ++slice) {
      const Items next = slice->items();
      if (!items.continues_with(next)) break;
      items.dots.length += next.dots.length;
      items.text += next.text;
    }
    sink.add_span(location, std::move(items));
  }
}

/// A node on the way down. It gets a location only if it leads to a fact, as one that an open change emptied does not.
struct Visit {
  const Node& node;
  Visit* parent = nullptr;
  std::uint32_t location = 0;

  template <class Sink>
  std::uint32_t locate(Sink& sink) {
    if (location == 0 && parent != nullptr) location = sink.add_location(parent->locate(sink), node.step());
    return location;
  }
};

template <class Sink>
void add_subtree(Sink& sink, Visit visit) {
  const Node& node = visit.node;
  for (const Fact& fact : node.facts()) sink.add_point(visit.locate(sink), fact);
  if (node.has_places() && !node.places().empty()) {
    std::vector<Slice> slices;
    for (Run* run = node.places().first(); run != nullptr; run = Sequence::next(*run))
      slices.push_back({run, run->items.dots});
    std::ranges::sort(slices, {}, &Slice::dots);
    add_slices(sink, visit.locate(sink), slices);
  }
  for (const Node* const child : node.sorted_children()) add_subtree(sink, {*child, &visit});
}

std::size_t count_points(const State& state) {
  std::size_t points = 0;
  state.points().each([&](Dot, const Node*) { ++points; });
  return points;
}

/// Chosen facts, and the steps that lead to them.
class Selection {
 public:
  void add(const Node& node, const Slice& slice) { picks_.push_back({slice, &node}); }

  void write(const Node& root, Flattener out) {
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
  struct Pick : Slice {
    const Node* node;
  };
  using Edge = std::pair<const Node*, const Node*>;

  static std::uint32_t write_chain(const Node& node, Flattener& out) {
    return node.parent() == nullptr ? 0 : out.add_location(write_chain(*node.parent(), out), node.step());
  }

  void write_picks(const Node& node, std::uint32_t location, Flattener& out) const {
    const auto picks = std::ranges::equal_range(picks_, &node, {}, &Pick::node);
    if (node.has_places()) return add_slices(out, location, picks);
    for (const Pick& pick : picks) out.add_point(location, *node.find_fact(pick.dots.first));
  }

  void write_tree(const Node& node, std::uint32_t location, Flattener& out) const {
    write_picks(node, location, out);
    for (const auto& [parent, child] : std::ranges::equal_range(edges_, &node, {}, &Edge::first)) {
      write_tree(*child, out.add_location(location, child->step()), out);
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
  selection.write(state.root(), {out});
}

void extract_all(const State& state, Ranges context, Facts& out) {
  out.context = std::move(context);
  // Growing by doubling would briefly need three times the room. There is about one location for each point.
  const std::size_t points = count_points(state);
  out.points.reserve(points);
  out.locations.reserve(points + (points / 4));
  Flattener flattener{out};
  add_subtree(flattener, {state.root()});
}

Bytes encode_all(const State& state, const Ranges& context) {
  const std::size_t points = count_points(state);
  if (points <= wire::most_entries_in_one_stream) {
    Facts facts;
    extract_all(state, context, facts);
    return facts.encode();
  }
  Encoder encoder(context, points);
  add_subtree(encoder, {state.root()});
  return encoder.finish();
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
