#pragma once

#include <boost/intrusive/set.hpp>

#include <utility>

#include "causal/ranges.hpp"
#include "sequence/order_tree.hpp"

namespace aunar::detail {

class Sequence;

/// Items that stand side by side in a sequence. Others hang only from the left of the first and the right of the
/// last, so a run is one node of the Fugue tree.
struct Run : OrderTree::Leaf {
  using Hook = boost::intrusive::set_member_hook<boost::intrusive::optimize_size<true>,
                                                 boost::intrusive::link_mode<boost::intrusive::normal_link>>;

  Items items;
  Sequence* sequence = nullptr;
  /// Whether positions count these items.
  bool shown = false;
  /// Whether it hangs from the root because its parent is absent, or because it is the least of a cycle.
  bool loose = false;
  Hook by_dot;
  Hook by_anchor;

  [[nodiscard]] Dot first() const noexcept { return items.dots.first; }
  [[nodiscard]] Anchor anchor() const noexcept { return loose ? Anchor{} : items.anchor; }
};

/// A part of a run. It is good until the sequence changes.
struct Slice {
  Run* run = nullptr;
  DotRange dots;

  [[nodiscard]] Items items() const { return Slicer(run->items).take(dots); }
  [[nodiscard]] std::string_view text() const noexcept { return Slicer(run->items).take_text(dots); }
};

/// Finds the runs of any number of sequences by dot, in O(log n).
class RunIndex {
 public:
  [[nodiscard]] Run* find(Dot dot) const noexcept {
    if (recent_ != nullptr && recent_->items.dots.contains(dot)) return recent_;
    const auto run = first_reaching(dot);
    return run != runs_.end() && run->first() <= dot ? const_cast<Run*>(&*run) : nullptr;
  }

  /// Calls `visit(slice)` in order of dot for the items in `range`, however long it is. It must not change any run.
  template <class Visit>
  void each_in(DotRange range, Visit&& visit) const {
    if (recent_ != nullptr && recent_->first() <= range.first && range.end() <= recent_->items.dots.end()) {
      return visit(Slice{recent_, range});
    }
    for (auto run = first_reaching(range.first); run != runs_.end() && run->first() < range.end(); ++run) {
      visit(Slice{const_cast<Run*>(&*run), overlap(range, run->items.dots)});
    }
  }

  /// In order of dot.
  [[nodiscard]] auto begin() const noexcept { return runs_.begin(); }
  [[nodiscard]] auto end() const noexcept { return runs_.end(); }
  [[nodiscard]] bool empty() const noexcept { return runs_.empty(); }
  /// Quicker for the greatest dots, which a lone writer's new ones are.
  void insert(Run& run) noexcept { runs_.insert(runs_.end(), run); }
  void insert_after(Run& run, Run& before) noexcept { runs_.insert_before(std::next(runs_.iterator_to(before)), run); }
  /// The same as `insert`, and quicker if no other run's dots lie between these two's.
  void insert_near(Run& run, Run& before) noexcept { runs_.insert(std::next(runs_.iterator_to(before)), run); }
  void erase(Run& run) noexcept {
    if (recent_ == &run) recent_ = nullptr;
    runs_.erase(runs_.iterator_to(run));
  }
  /// Makes this run the first to be tried.
  void remember(Run& run) noexcept { recent_ = &run; }

 private:
  struct FirstDot {
    using type = Dot;
    const Dot& operator()(const Run& run) const noexcept { return run.items.dots.first; }
  };
  using Runs = boost::intrusive::set<Run, boost::intrusive::member_hook<Run, Run::Hook, &Run::by_dot>,
                                     boost::intrusive::key_of_value<FirstDot>>;

  [[nodiscard]] Runs::const_iterator first_reaching(Dot dot) const noexcept {
    const auto after = runs_.upper_bound(dot);
    return after != runs_.begin() && std::prev(after)->items.dots.contains(dot) ? std::prev(after) : after;
  }

  Runs runs_;
  Run* recent_ = nullptr;
};

}  // namespace aunar::detail
