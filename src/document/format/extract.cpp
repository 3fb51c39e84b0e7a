#include "document/format/extract.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "document/format/encoder.hpp"
#include "document/format/shard.hpp"

namespace aunar::detail {
namespace {

/// Adds the items of slices or runs, which are in order of dot, as maximal spans.
template <class Sink, class Parts, class ItemsOf>
void add_spans(Sink& sink, std::uint32_t location, const Parts& parts, ItemsOf items_of) {
  std::optional<ItemsView> span;
  std::string joined;
  for (const auto& part : parts) {
    const ItemsView items = items_of(part);
    if (!span || !span->continues_with(items)) {
      if (span) sink.add_span(location, *span);
      span = items;
      continue;
    }
    span->dots.length += items.dots.length;
    if (items.text.empty()) continue;
    if (span->text.data() != joined.data()) joined = span->text;
    span->text = joined += items.text;
  }
  if (span) sink.add_span(location, *span);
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

/// Shows a sink the whole of a state, in the order that `Facts` has.
template <class Sink>
class Walker {
 public:
  Walker(const State& state, Sink& sink) : sink_(sink) {
    std::vector<const Run*>* runs = nullptr;
    const Sequence* sequence = nullptr;
    state.runs().each([&](const Run& run) {
      if (&Sequence::of(run) != sequence) {
        sequence = &Sequence::of(run);
        if (sequence->run_count() == 1) return (void)(sequence = nullptr);
        runs = &runs_[sequence];
        runs->reserve(sequence->run_count());
      }
      runs->push_back(&run);
    });
  }

  void walk(const Node& node, Visit* parent = nullptr) {
    Visit visit{node, parent};
    for (const Fact& fact : node.facts()) sink_.add_point(visit.locate(sink_), fact);
    if (node.is_plain()) return;
    if (node.has_places() && !node.places().empty()) add_runs(visit.locate(sink_), node.places());
    const auto walk_child = [&](const Node& child) { walk(child, &visit); };
    node.entries().each_in_order(walk_child);
    node.containers().each_in_order(walk_child);
  }

 private:
  void add_runs(std::uint32_t location, const Sequence& sequence) {
    if (sequence.run_count() == 1) return sink_.add_span(location, sequence.first()->items());
    add_spans(sink_, location, runs_[&sequence], [](const Run* run) { return run->items(); });
  }

  Sink& sink_;
  /// The runs of each sequence that has several, in order of dot.
  boost::unordered_flat_map<const Sequence*, std::vector<const Run*>> runs_;
};

/// Adds the steps from the root to a node, to facts that have no location yet.
std::uint32_t write_chain(const Node& node, Facts& out) {
  const Node* const parent = node.parent();
  if (parent == nullptr) return 0;
  return out.add_location(parent->parent() != nullptr ? write_chain(*parent, out) : 0, node.step());
}

/// Chosen facts, and the steps that lead to them. Each kind of fact is chosen in order of dot.
class Picker {
 public:
  explicit Picker(const State& state) noexcept : state_(state) {}

  void add_points(const Ranges& dots) {
    for (const DotRange& range : dots) {
      if (in_lane(range, Lane::places) || in_lane(range, Lane::removals)) continue;
      state_.points().each_in(range,
                              [&](Dot dot, const Node* node) { picks_.emplace_back(Slice{nullptr, {dot}}, node); });
    }
  }

  void add_items(const Ranges& dots) {
    for (const DotRange& range : dots) {
      if (in_lane(range, Lane::facts) || in_lane(range, Lane::removals)) continue;
      state_.runs().each_in(range,
                            [&](const Slice& slice) { picks_.emplace_back(slice, &Places::of(*slice.run).node); });
    }
  }

  void write(Facts& out) {
    if (picks_.empty()) return;
    const Node* const first = picks_.front().node;
    if (!std::ranges::all_of(picks_, [&](const Pick& pick) { return pick.node == first; })) return write_many(out);
    write_picks(*first, picks_, write_chain(*first, out), out);
  }

 private:
  /// A fact is a slice with no run.
  struct Pick : Slice {
    Pick(const Slice& slice, const Node* at) noexcept : Slice(slice), node(at) {}
    const Node* node;
  };
  using Edge = std::pair<const Node*, const Node*>;
  using Edges = SmallVector<Edge, 8>;

  static void write_picks(const Node& node, const auto& picks, std::uint32_t location, Facts& out) {
    if (node.has_places()) return add_spans(out, location, picks, [](const Slice& slice) { return slice.items(); });
    for (const Pick& pick : picks) out.add_point(location, *node.find_fact(pick.dots.first));
  }

  void write_many(Facts& out) {
    Edges edges;
    boost::unordered_flat_set<const Node*> seen;
    const auto is_new = [&](const Node* node) {
      if (picks_.size() > decltype(picks_)::static_capacity) return seen.insert(node).second;
      return std::ranges::find(edges, node, &Edge::second) == edges.end();
    };
    for (const Pick& pick : picks_) {
      for (const Node* node = pick.node; node->parent() != nullptr && is_new(node); node = node->parent()) {
        edges.emplace_back(node->parent(), node);
      }
    }
    std::ranges::sort(edges, [](const Edge& left, const Edge& right) {
      return left.first != right.first ? std::less()(left.first, right.first)
                                       : left.second->step() < right.second->step();
    });
    std::ranges::sort(picks_, [](const Pick& left, const Pick& right) {
      return left.node != right.node ? std::less()(left.node, right.node) : left.dots.first < right.dots.first;
    });
    write_tree(state_.root(), 0, edges, out);
  }

  void write_tree(const Node& node, std::uint32_t location, const Edges& edges, Facts& out) const {
    write_picks(node, std::ranges::equal_range(picks_, &node, {}, &Pick::node), location, out);
    if (node.is_plain()) return;
    for (const auto& [parent, child] : std::ranges::equal_range(edges, &node, {}, &Edge::first)) {
      write_tree(*child, out.add_location(location, child->step()), edges, out);
    }
  }

  const State& state_;
  SmallVector<Pick, 4> picks_;
};

// The two commonest changes, whose facts need not be looked up or sorted. Each says whether the open change is one.

bool write_lone_value(const State& state, const Ranges& added, Facts& out) {
  if (state.changed_nodes() != 1 || !state.touched()[0]->is_plain()) return false;
  const Node& node = *state.touched()[0];
  for (const Fact& fact : node.facts()) {
    const auto holds_it = [&](const DotRange& dots) { return dots.contains(fact.dot); };
    if (std::ranges::any_of(added, holds_it)) out.add_point(write_chain(node, out), fact);
  }
  return true;
}

bool write_lone_keystroke(const State& state, Facts& out) {
  if (state.journal().entries.size() != 1) return false;
  const Journal::Entry& entry = state.journal().entries[0];
  if (entry.node == nullptr || entry.node->kind() != StepKind::text) return false;
  const Slice slice{state.runs().find(entry.dots.first), entry.dots};
  if (slice.run == nullptr || !slice.run->dots().contains(entry.dots.last())) return false;
  out.add_span(write_chain(*entry.node, out), slice.items());
  return true;
}

}  // namespace

void extract(const State& state, Ranges dots, Facts& out) {
  out.context = std::move(dots);
  Picker picker(state);
  picker.add_points(out.context);
  picker.add_items(out.context);
  picker.write(out);
}

void extract_change(const State& state, const Ranges& added, Facts& out) {
  for (const Journal::Entry& entry : state.journal().entries) {
    if (entry.loses()) out.context.emplace_back(entry.dots);
  }
  const bool lost = !out.context.empty();
  for (const DotRange& dots : added) out.context.emplace_back(dots);
  if (lost) normalize(out.context);
  if (write_lone_value(state, added, out) || write_lone_keystroke(state, out)) return;
  Picker picker(state);
  picker.add_points(added);
  picker.add_items(out.context);
  picker.write(out);
}

void extract_all(const State& state, Ranges context, Facts& out) {
  out.context = std::move(context);
  // Growing by doubling would briefly need three times the room. There is about one location for each point.
  const std::size_t points = state.points().size();
  out.points.reserve(points);
  out.locations.reserve(points + (points / 4));
  Walker(state, out).walk(state.root());
}

Bytes encode_all(const State& state, const Ranges& context) {
  std::size_t entries = state.points().size();
  const Run* before = nullptr;
  state.runs().each([&](const Run& run) {
    if (entries > wire::most_entries_in_one_stream) return;
    if (before == nullptr || &before->owner() != &run.owner() || !before->items().continues_with(run.items()))
      ++entries;
    before = &run;
  });
  Encoder encoder(context, entries);
  Walker(state, encoder).walk(state.root());
  return encoder.finish();
}

void walk_all(const State& state, ShardCutter& cutter) { Walker(state, cutter).walk({state.root()}); }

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
      if (!slice.run->hollow()) append(live, slice.dots);
    });
  }
  normalize(live);
  extract(state, subtract(all, live), out);
}

void collect_dots(const Node& node, Ranges& dots) {
  for (const Fact& fact : node.facts()) append(dots, {fact.dot});
  if (node.has_places()) node.places().each([&](const Run& run) { append(dots, run.dots()); });
  each(node.entries(), [&](const Node& child) { collect_dots(child, dots); });
  each(node.containers(), [&](const Node& child) { collect_dots(child, dots); });
}

}  // namespace aunar::detail
