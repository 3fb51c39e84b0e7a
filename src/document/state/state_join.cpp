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

void join_point(State& state, Locations& locations, const Facts::Point& point) {
  const Fact& fact = point.fact;
  if (!state.context().contains(fact.dot)) return state.add_fact(locations.make(point.location), fact);
  Node* const* const holder = state.points().find(fact.dot);
  if (holder == nullptr) return;
  if (*holder != &locations.make(point.location) || *(*holder)->find_fact(fact.dot) != fact) refuse_divergence();
}

void join_span(State& state, Locations& locations, const Facts::Span& span) {
  const Items& items = span.items;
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
void join_spans(State& state, Locations& locations, std::span<const Facts::Span> spans) {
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
    for (; !waiting.empty(); waiting.pop_back()) join_span(state, locations, spans[waiting.back()]);
  }
}

}  // namespace

Ranges State::join(const Facts& facts) {
  if (!points_.empty() || !runs_.empty()) {
    Ranges held = facts.held();
    normalize(held);
    remove(subtract(facts.context, held));
  }
  Locations locations(*this, facts);
  for (const Facts::Point& point : facts.points) join_point(*this, locations, point);
  for (std::span spans(facts.spans.data(), facts.spans.size()); !spans.empty();) {
    const auto end = std::ranges::upper_bound(spans, spans.front().location, {}, &Facts::Span::location);
    join_spans(*this, locations, {spans.begin(), end});
    spans = {end, spans.end()};
  }
  settle();
  forget_shifts();
  Ranges added;
  for (const DotRange& range : facts.context)
    context_.each_missing(range, [&](DotRange dots) { added.push_back(dots); });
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
