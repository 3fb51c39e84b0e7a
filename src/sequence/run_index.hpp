#pragma once

#include <array>
#include <span>
#include <vector>

#include "causal/ranges.hpp"
#include "sequence/run_pool.hpp"

namespace aunar::detail {

/// Finds the runs of any number of sequences by dot, in O(log n). It is their ids, in sorted pages.
class RunIndex {
 public:
  [[nodiscard]] RunPool& pool() noexcept { return pool_; }
  [[nodiscard]] bool empty() const noexcept { return pages_.empty(); }
  [[nodiscard]] std::size_t page_count() const noexcept { return pages_.size(); }
  /// The run with the greatest dots. There is one.
  [[nodiscard]] const Run& last() const noexcept { return pool_[pages_.back().runs.back()]; }

  [[nodiscard]] Run* find(Dot dot) const noexcept {
    if (Run* const run = recent_with({dot})) return run;
    const Position after = first_after(dot);
    Run* const run = after.slot > 0 ? &pool_[pages_[after.page].runs[after.slot - 1]] : nullptr;
    return run != nullptr && holds(*run, {dot}) ? run : nullptr;
  }

  /// Calls `visit(slice)` in order of dot for the items in `range`, however long it is. It must not change any run.
  template <class Visit>
  void each_in(DotRange range, Visit&& visit) const {
    if (Run* const run = recent_with(range)) return visit(Slice{run, range});
    auto [page, slot] = first_after(range.first);
    for (slot -= slot > 0 ? 1 : 0; page < pages_.size(); ++page, slot = 0) {
      for (const RunId id : std::span(pages_[page].runs).subspan(slot)) {
        const DotRange dots = pool_[id].dots();
        if (dots.first >= range.end()) return;
        if (dots.end() > range.first) visit(Slice{&pool_[id], overlap(range, dots)});
      }
    }
  }

  /// Likewise `visit(run)`, for every run.
  template <class Visit>
  void each(Visit&& visit) const {
    for (const Page& page : pages_) {
      for (const RunId id : page.runs) visit(pool_[id]);
    }
  }

  /// Adds runs that are in order of dot, with no other run's among them, or if it throws none. It is quicker for the
  /// greatest dots, which a lone writer's new ones are.
  void insert(std::span<const RunId> runs);
  void insert(const Run& run) { insert(std::array{run.id()}); }
  void erase(const Run& run) noexcept;
  /// Makes this run the first to be tried.
  void remember(Run& run) noexcept {
    if (recent_[0] != &run) recent_ = {&run, recent_[0]};
  }

 private:
  struct Page {
    /// About where it starts. It only guides a search, so it need not follow its first run's border.
    Dot hint;
    /// There is at least one.
    std::vector<RunId> runs;
  };
  struct Position {
    std::size_t page = 0;
    std::size_t slot = 0;
  };

  [[nodiscard]] static bool holds(const Run& run, DotRange range) noexcept {
    const Dot first = run.first();
    return first.writer == range.first.writer && first.counter <= range.first.counter &&
           range.end().counter <= first.counter + run.length();
  }
  [[nodiscard]] Run* recent_with(DotRange range) const noexcept {
    for (Run* const run : recent_) {
      if (run != nullptr && holds(*run, range)) return run;
    }
    return nullptr;
  }
  /// Just past the last run that starts at or before `dot`, in that run's page.
  [[nodiscard]] Position first_after(Dot dot) const noexcept;

  RunPool pool_;
  std::vector<Page> pages_;
  /// An edit of a list concerns two: where an element was, and where it goes.
  std::array<Run*, 2> recent_{};
};

}  // namespace aunar::detail
