// The join of a `State` with flat facts. It looks up their dots in the index, and never walks the state.

#include <algorithm>

#include "document/state/state.hpp"

namespace aunar::detail {
namespace {

[[noreturn]] void refuse_divergence() {
  throw Error(ErrorCode::diverged,
              "two replicas used one dot for different facts, so they cannot merge: they have written as the same "
              "writer, or the data was forged");
}

/// The state's node for each location of the facts, found or made only when it is asked for.
class Locations {
 public:
  Locations(State& state, const Facts& facts) : state_(state), facts_(facts), nodes_(facts.locations.size() + 1) {
    nodes_[0] = &state.root();
  }

  Node& make(std::uint32_t location) {
    if (nodes_[location] == nullptr) {
      const auto& [parent, step] = facts_.locations[location - 1];
      nodes_[location] = &state_.make_child(make(parent), step);
    }
    return *nodes_[location];
  }

 private:
  State& state_;
  const Facts& facts_;
  SmallVector<Node*, 8> nodes_;
};

void join_point(State& state, Locations& locations, const Facts::Point& point, bool all_new) {
  const Fact& fact = point.fact;
  if (all_new || !state.context().contains(fact.dot)) return state.add_fact(locations.make(point.location), fact);
  Node* const* const holder = state.points().find(fact.dot);
  if (holder == nullptr) return;
  if (*holder != &locations.make(point.location) || *(*holder)->find_fact(fact.dot) != fact) refuse_divergence();
}

void join_span(State& state, Locations& locations, const Facts::Span& span, bool all_new) {
  const Items& items = span.items;
  if (all_new) return state.add_items(locations.make(span.location), items);
  Slicer seen(items);
  state.runs().each_in(items.dots, [&](const Slice& slice) {
    const ItemsView theirs = seen.view(slice.dots);
    const ItemsView ours = slice.items();
    const bool same = ours.hollow || theirs.hollow ? ours.anchor == theirs.anchor : ours == theirs;
    if (!same || &Places::of(*slice.run).node != &locations.make(span.location)) refuse_divergence();
  });
  if (items.hollow) state.hollow(items.dots);
  Slicer unseen(items);
  state.context().each_missing(items.dots, [&](DotRange dots) {
    Node& node = locations.make(span.location);
    if (dots == items.dots) return state.add_items(node, items);
    state.add_items(node, unseen.view(dots));
  });
}

/// Joins the spans of one location, parents first, so that none hangs loose while it waits for another of them.
void join_spans(State& state, Locations& locations, std::span<const Facts::Span> spans, bool all_new) {
  if (spans.size() == 1) return join_span(state, locations, spans[0], all_new);
  SmallVector<bool, 8> started(spans.size());
  SmallVector<std::size_t, 8> waiting;
  for (std::size_t next = 0; next < spans.size(); ++next) {
    for (std::size_t i = next; !started[i];) {
      started[i] = true;
      waiting.push_back(i);
      const Dot parent = spans[i].items.anchor.parent;
      const auto found = std::ranges::lower_bound(spans, parent, {}, [](const auto& s) { return s.items.dots.last(); });
      if (found != spans.end() && found->items.dots.contains(parent)) i = found - spans.begin();
    }
    for (; !waiting.empty(); waiting.pop_back()) join_span(state, locations, spans[waiting.back()], all_new);
  }
}

/// Joins facts that are all new, if they are typed at the end of a run: that run shows the way to their text, and takes
/// them in place. Says whether they were.
bool join_typing(State& state, const Facts& facts) {
  if (facts.spans.size() != 1 || !facts.points.empty()) return false;
  const ItemsView items = facts.spans[0].items;
  Run* const run = items.text.empty() || !items.anchor.parent ? nullptr : state.runs().find(items.anchor.parent);
  if (run == nullptr || run->closes() == 0 || !Sequence::can_absorb(*run, items, true)) return false;
  Places& text = Places::of(*run);
  const Node* node = &text.node;
  for (std::size_t i = facts.locations.size(); i-- > 0;) {
    if (node->parent() == nullptr || node->step() != facts.locations[i].step) return false;
    node = node->parent();
  }
  if (node->parent() != nullptr || text.marks || text.has_loose_runs()) return false;
  text.try_first(*run);
  state.extend_text(text, *run, items.dots, items.text);
  return true;
}

/// Whether the facts are one span, beside a dot of their own for a removal: what deleting in a text makes.
bool only_hollows(const Facts& facts) noexcept {
  return facts.spans.size() == 1 && facts.context.size() == 2 && std::ranges::all_of(facts.context, [&](DotRange dots) {
           return dots == facts.spans[0].items.dots || in_lane(dots, Lane::removals);
         });
}

}  // namespace

Ranges State::join(const Facts& facts) {
  Ranges added;
  for (const DotRange& range : facts.context)
    context_.each_missing(range, [&](DotRange dots) { added.push_back(dots); });
  // Then nothing here has one of their dots, so there is nothing to remove or to compare.
  const bool all_new = journal_.entries.empty() && added == facts.context;
  if (all_new && join_typing(*this, facts)) return added;
  if (!all_new && !only_hollows(facts)) {
    Ranges held = facts.held();
    normalize(held);
    remove(subtract(facts.context, held));
  }
  Locations locations(*this, facts);
  for (const Facts::Point& point : facts.points) join_point(*this, locations, point, all_new);
  for (std::span spans(facts.spans.data(), facts.spans.size()); !spans.empty();) {
    const auto end = std::ranges::upper_bound(spans, spans.front().location, {}, &Facts::Span::location);
    join_spans(*this, locations, {spans.begin(), end}, all_new);
    spans = {end, spans.end()};
  }
  settle();
  forget_shifts();
  return added;
}

void State::merge(const Facts& facts) {
  try {
    commit(join(facts));
  } catch (...) {
    abandon();
    throw;
  }
}

}  // namespace aunar::detail
