// The calls of `RunOrder` that leave the order alone.

#include <limits>

#include "sequence/run_order.hpp"

namespace aunar::detail {

Run* RunOrder::edge_of(const OrderTree::Entry* twig, Side side) const noexcept {
  if (twig == nullptr) return nullptr;
  const auto& runs = static_cast<const Twig*>(twig)->runs;
  return &pool_[side == Side::left ? runs.front() : runs.back()];
}

Run* RunOrder::neighbour(const Run& run, Side side) const noexcept {
  const Twig& twig = twig_of(run);
  const std::size_t index = side == Side::left ? twig.index_of(run) - 1 : twig.index_of(run) + 1;
  if (index < twig.runs.size()) return &pool_[twig.runs[index]];
  return edge_of(beside(twig, side), side == Side::left ? Side::right : Side::left);
}

Extent RunOrder::extent_before(const Run& run) const noexcept {
  const Twig& twig = twig_of(run);
  Extent before = OrderTree::extent_before(twig);
  each_of(twig, twig.live & bits_below(twig.index_of(run)), [&](const Run& earlier) { before += earlier.extent(); });
  return before;
}

bool RunOrder::precedes(const Run& left, const Run& right) const noexcept {
  const Twig& twig = twig_of(left);
  return left.twig_ == right.twig_ ? twig.index_of(left) < twig.index_of(right)
                                   : OrderTree::precedes(twig, twig_of(right));
}

Twig* RunOrder::next_sinking(const Twig& twig, Side side, std::int32_t& depth) noexcept {
  const auto sum = [this](OrderTree::Entry& entry) {
    std::int32_t net = 0;
    std::int32_t least = std::numeric_limits<std::int32_t>::max();
    for (const RunId id : static_cast<Twig&>(entry).runs) least = std::min(least, net += pool_[id].net_);
    entry.net_depth = net;
    entry.least_depth = least;
  };
  return static_cast<Twig*>(OrderTree::next_sinking(twig, side, depth, sum));
}

// In these searches `depth` is relative to a subtree's root, so the subtree reaches to where it turns negative.

/// The first run from this one on after which the depth, which is `depth` after this one, is negative.
RunOrder::Bound RunOrder::sink(Run& run, std::int32_t depth) noexcept {
  if (depth < 0) return {&run, -depth};
  const Twig* twig = &twig_of(run);
  for (std::size_t index = twig->index_of(run) + 1;; ++index) {
    if (index == twig->runs.size()) {
      twig = next_sinking(*twig, Side::right, depth);
      index = 0;
    }
    Run& later = pool_[twig->runs[index]];
    depth += later.net_;
    if (depth < 0) return {&later, -depth};
  }
}

RunOrder::Bound RunOrder::subtree_start(Run& run) noexcept {
  if (run.opens() > 0) return {&run, run.opens()};
  std::int32_t depth = 0;
  const Twig* twig = &twig_of(run);
  for (std::size_t index = twig->index_of(run);;) {
    if (index == 0) {
      twig = next_sinking(*twig, Side::left, depth);
      if (twig == nullptr) return {first(), -depth};
      index = twig->runs.size();
    }
    const Run& earlier = pool_[twig->runs[--index]];
    if (depth < 0) return {next(earlier), -depth};
    depth -= earlier.net_;
  }
}

Run& RunOrder::first_child(Run* parent, Side side) noexcept {
  Bound start{parent == nullptr ? first() : next(*parent), 0};
  if (parent != nullptr && side == Side::left) start = subtree_start(*parent);
  // The child's subtree starts there, with the subtrees of its own left children.
  Run* at = start.run;
  for (std::int32_t below = at->opens() - start.brackets - 1; below > 0; below = at->opens()) {
    at = next(*sink(*at, below - 1 - at->closes()).run);
  }
  return *at;
}

}  // namespace aunar::detail
