#include "document/state/interval_tree.hpp"

namespace aunar::detail {
namespace {

FoundBoundary start_of(const Interval& interval) noexcept { return {*interval.text, interval.from}; }
FoundBoundary end_of(const Interval& interval) noexcept { return {*interval.text, interval.to}; }
FoundBoundary reach_of(const Interval& interval) noexcept { return {*interval.text, interval.reach}; }

struct Search {
  void reaching(const Interval* at, IntervalTree::Visit visit) const {
    for (; at != nullptr && !(reach_of(*at) < from); at = at->down[1]) {
      reaching(at->down[0], visit);
      if (to < start_of(*at)) return;
      if (at->to == at->reach || !(end_of(*at) < from)) visit(*at);
    }
  }

  void inside(const Interval* at, IntervalTree::Visit visit) const {
    while (at != nullptr) {
      const FoundBoundary start = start_of(*at);
      const bool is_early = start < from;
      const bool is_late = !is_early && to < start;
      if (!is_early && !is_late) {
        inside(at->down[0], visit);
        if (!(to < end_of(*at))) visit(*at);
      }
      at = at->down[is_late ? 0 : 1];
    }
  }

  /// From the last, since later starts tend to have the greater ranks.
  void contenders(const Interval* at, FunctionRef<bool(const Interval&)> visit) {
    for (; at != nullptr && may_show(at->top_rank, *at, at->reach); at = at->down[0]) {
      const FoundBoundary start = start_of(*at);
      if (!(start < to)) continue;
      contenders(at->down[1], visit);
      if (may_show(at->rank, *at, at->to) && visit(*at) && !(from < start) &&
          (cover == nullptr || cover->rank < at->rank)) {
        cover = at;
        covers_all = !(end_of(*at) < to);
      }
    }
  }

  [[nodiscard]] bool may_show(std::uint64_t rank, const Interval& of, Boundary end) const noexcept {
    const bool is_under = cover != nullptr && rank < cover->rank;
    if (is_under && (covers_all || end == cover->to)) return false;
    return (is_under ? end_of(*cover) : from) < FoundBoundary(*of.text, end);
  }

  const FoundBoundary& from;
  const FoundBoundary& to;
  /// Of the intervals so far that cover the start of the range, the one with the greatest rank.
  const Interval* cover = nullptr;
  bool covers_all = false;
};

}  // namespace

bool Interval::sum() noexcept {
  const std::pair before(std::exchange(reach, to), std::exchange(top_rank, rank));
  for (const Interval* const side : down) {
    if (side == nullptr) continue;
    if (side->reach != reach && reach_of(*this) < reach_of(*side)) reach = side->reach;
    top_rank = std::max(top_rank, side->top_rank);
  }
  return before != std::pair(reach, top_rank);
}

void IntervalTree::add(Interval& interval) noexcept {
  const FoundBoundary start = start_of(interval);
  insert(interval, [&](const Interval& other) { return start < start_of(other); });
}

const Interval& IntervalTree::first() const noexcept {
  const Interval* at = root();
  while (at->down[0] != nullptr) at = at->down[0];
  return *at;
}

void IntervalTree::each_reaching(const FoundBoundary& from, const FoundBoundary& to, Visit visit) const {
  Search{from, to}.reaching(root(), visit);
}

void IntervalTree::each_inside(const FoundBoundary& from, const FoundBoundary& to, Visit visit) const {
  Search{from, to}.inside(root(), visit);
}

void IntervalTree::each_contender(const FoundBoundary& from, const FoundBoundary& to,
                                  FunctionRef<bool(const Interval&)> visit) const {
  Search{from, to}.contenders(root(), visit);
}

}  // namespace aunar::detail
