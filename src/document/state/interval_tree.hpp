#pragma once

#include <aunar/function_ref.hpp>

#include "document/indexes/summed_tree.hpp"
#include "document/state/placed_mark.hpp"

namespace aunar::detail {

/// A range of a text, with a rank. Its items must be there for as long as it is in an `IntervalTree`.
struct Interval : SummedLinks<Interval> {
  bool sum() noexcept;

  const Places* text = nullptr;
  Boundary from;
  Boundary to;
  std::uint64_t rank = 0;
  /// The furthest end and the greatest rank in its subtree.
  Boundary reach;
  std::uint64_t top_rank = 0;
};

/// Intervals in order of start, as the text itself orders them. Each one that a call visits, adds or takes costs
/// O(log n) comparisons of boundaries.
class IntervalTree : public SummedTree<Interval> {
 public:
  using Visit = FunctionRef<void(const Interval&)>;

  void add(Interval& interval) noexcept;
  /// There is one.
  [[nodiscard]] const Interval& first() const noexcept;

  /// Those that lie in or touch a range.
  void each_reaching(const FoundBoundary& from, const FoundBoundary& to, Visit visit) const;
  /// Those that lie wholly in it. It also costs those that only start there.
  void each_inside(const FoundBoundary& from, const FoundBoundary& to, Visit visit) const;
  /// Those that overlap it, less most of those that a greater rank hides there. `visit` says whether one may hide
  /// others. So it passes over the deep stack that is left where someone turns bold on and off as they type.
  void each_contender(const FoundBoundary& from, const FoundBoundary& to,
                      FunctionRef<bool(const Interval&)> visit) const;
};

}  // namespace aunar::detail
