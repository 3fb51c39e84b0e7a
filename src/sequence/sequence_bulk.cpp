// Builds a whole `Sequence` at once: its runs are cut and ordered first, and then each tree is filled in order.

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "sequence/sequence.hpp"

namespace aunar::detail {
namespace {

using OwnedRuns = std::vector<std::unique_ptr<Run>>;

/// Runs in order of dot, cut so that every parent is at the edge of one.
OwnedRuns cut_into_runs(std::span<const Items> all) {
  std::vector<Dot> cuts;
  cuts.reserve(all.size());
  for (const Items& items : all) cuts.push_back(items.anchor.parent + (items.anchor.side == Side::left ? 0 : 1));
  std::ranges::sort(cuts);
  OwnedRuns runs;
  runs.reserve(2 * all.size());
  auto cut = cuts.begin();
  for (const Items& items : all) {
    Slicer slicer(items);
    for (Dot from = items.dots.first; from < items.dots.end(); from = runs.back()->items.dots.end()) {
      while (cut != cuts.end() && *cut <= from) ++cut;
      Dot to = cut != cuts.end() ? std::min(*cut, items.dots.end()) : items.dots.end();
      if (!items.text.empty()) to = std::min(to, from + longest_text_run);
      runs.emplace_back(new Run{.items = slicer.take({from, to.counter - from.counter})});
    }
  }
  return runs;
}

/// The Fugue tree, by the runs' indexes. A side of a run is a hook, and hook 0 is the root.
class FugueTree {
 public:
  /// Leaves out the runs whose parents are absent.
  explicit FugueTree(const OwnedRuns& runs) : runs_(runs), ends_((2 * runs.size()) + 2) {
    std::vector<DotRange> dots;
    dots.reserve(runs.size());
    for (const auto& run : runs) dots.push_back(run->items.dots);
    const std::size_t nowhere = ends_.size() - 1;
    const auto hook_of = [&](std::size_t run) -> std::size_t {
      const Anchor& anchor = runs[run]->items.anchor;
      if (!anchor.parent) return 0;
      if (run > 0 && dots[run - 1].contains(anchor.parent)) return hook(run - 1, anchor.side);
      const auto after = std::ranges::upper_bound(dots, anchor.parent, {}, &DotRange::first);
      if (after == dots.begin() || !std::prev(after)->contains(anchor.parent)) return nowhere;
      return hook(static_cast<std::size_t>(after - dots.begin()) - 1, anchor.side);
    };
    // A counting sort, which keeps siblings in order of dot.
    std::vector<std::size_t> hooks(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) ++ends_[hooks[run] = hook_of(run)];
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), std::size_t{0});
    children_.resize(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) children_[ends_[hooks[run]]++] = run;
  }

  /// In order of anchor, then of dot.
  [[nodiscard]] const std::vector<std::size_t>& children() const noexcept { return children_; }

  /// The runs that the root leads to, in order and with their brackets.
  [[nodiscard]] std::vector<OrderTree::Entry*> read_in_order() const {
    enum class Stage : std::uint8_t { enter, read, leave };
    std::vector<std::pair<Stage, std::size_t>> agenda;
    const auto plan = [&](std::size_t from) {
      for (std::size_t i = ends_[from]; i-- > (from == 0 ? 0 : ends_[from - 1]);) {
        agenda.emplace_back(Stage::enter, children_[i]);
      }
    };
    std::vector<OrderTree::Entry*> order;
    order.reserve(runs_.size());
    std::int32_t opens = 0;
    for (plan(0); !agenda.empty();) {
      const auto [stage, run] = agenda.back();
      agenda.pop_back();
      if (stage == Stage::enter) {
        ++opens;
        agenda.emplace_back(Stage::leave, run);
        plan(hook(run, Side::right));
        agenda.emplace_back(Stage::read, run);
        plan(hook(run, Side::left));
      } else if (stage == Stage::read) {
        runs_[run]->opens = std::exchange(opens, 0);
        runs_[run]->closes = 0;
        order.push_back(runs_[run].get());
      } else {
        ++static_cast<Run*>(order.back())->closes;
      }
    }
    return order;
  }

 private:
  static std::size_t hook(std::size_t run, Side side) noexcept { return (2 * run) + (side == Side::left ? 1 : 2); }

  const OwnedRuns& runs_;
  std::vector<std::size_t> children_;
  /// Where each hook's children end.
  std::vector<std::size_t> ends_;
};

}  // namespace

void Sequence::add_all(std::span<const Items> all) {
  const auto add_each = [&] {
    for (const Items& items : all) add(items);
  };
  constexpr std::size_t least_worth_sorting = 4;
  if (all.size() < least_worth_sorting) return add_each();
  OwnedRuns runs = cut_into_runs(all);
  const FugueTree tree(runs);
  std::vector<OrderTree::Entry*> order = tree.read_in_order();
  // Only `add` knows what to do with an absent parent or a cycle.
  if (order.size() < runs.size()) return add_each();

  for (const std::size_t run : tree.children()) by_anchor_.push_back(*runs[run]);
  Run* before = nullptr;
  for (auto& owned : runs) {
    Run& run = *owned.release();
    run.sequence = this;
    run.shown = is_text_ && !run.items.hollow;
    measure(run);
    before != nullptr ? index_.insert_near(run, *before) : index_.insert(run);
    before = &run;
  }
  order_.assign(std::move(order));
}

}  // namespace aunar::detail
