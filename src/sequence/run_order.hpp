#pragma once

#include <bit>
#include <memory>
#include <span>

#include "causal/ranges.hpp"
#include "sequence/order_tree.hpp"
#include "sequence/run_pool.hpp"

namespace aunar::detail {

/// A leaf of the order: runs that stand one after another.
struct Twig : OrderTree::Entry {
  static constexpr std::size_t capacity = 64;

  std::uint32_t number = 0;
  /// A bit for each run that shows or has content. So a search never looks at hollow ones.
  std::uint64_t live = 0;
  SmallVector<RunId, 2> runs;

  [[nodiscard]] std::size_t index_of(const Run& run) const noexcept {
    return static_cast<std::size_t>(std::find(runs.data(), runs.data() + runs.size(), run.id()) - runs.data());
  }
};

/// The runs of one sequence in order, each with how many subtrees start and end at it. Every call is O(log n).
class RunOrder {
 public:
  /// One end of a subtree: its run, and how many of the brackets there belong to the subtree or to its ancestors.
  struct Bound {
    Run* run;
    std::int32_t brackets;
  };
  /// Where a subtree goes: after a run, or first. It takes over some of its ancestors' brackets from a run beside it.
  struct Gap {
    Run* after = nullptr;
    Run* lender = nullptr;
    std::int32_t opens = 0;
    std::int32_t closes = 0;
  };

  /// `pool` outlives it.
  explicit RunOrder(RunPool& pool) noexcept : pool_(pool) {}
  RunOrder(const RunOrder&) = delete;
  RunOrder& operator=(const RunOrder&) = delete;
  ~RunOrder() { clear(); }

  [[nodiscard]] bool empty() const noexcept { return tree_.empty(); }
  [[nodiscard]] const Extent& extent() const noexcept { return tree_.extent(); }
  /// These give null past either end.
  [[nodiscard]] Run* first() const noexcept { return edge_of(tree_.edge(Side::left), Side::left); }
  [[nodiscard]] Run* last() const noexcept { return edge_of(tree_.edge(Side::right), Side::right); }
  [[nodiscard]] Run* next(const Run& run) const noexcept { return neighbour(run, Side::right); }
  [[nodiscard]] Run* previous(const Run& run) const noexcept { return neighbour(run, Side::left); }
  /// The run that holds `offset`, which is less than the whole extent. It becomes the offset in that run.
  template <Measure In>
  [[nodiscard]] Run& find(std::uint64_t& offset) const noexcept {
    std::uint64_t rest = offset;
    const auto& twig = static_cast<const Twig&>(tree_.find(rest, In));
    for (std::uint64_t live = twig.live;; live &= live - 1) {
      Run& run = pool_[twig.runs[std::countr_zero(live)]];
      const std::uint64_t size = In != &Extent::items ? run.extent().*In : run.shown() ? run.length() : 0;
      offset = std::exchange(rest, rest - size);
      if (offset < size) return run;
    }
  }
  [[nodiscard]] Extent extent_before(const Run& run) const noexcept;
  [[nodiscard]] bool precedes(const Run& left, const Run& right) const noexcept;

  /// These call `visit(run)` in order, in O(1) for each: for all, and for those that show or have content.
  template <class Visit>
  void each(Visit&& visit) const {
    for (const Twig* twig = first_twig(); twig != nullptr; twig = beside(*twig, Side::right)) {
      for (const RunId id : twig->runs) visit(pool_[id]);
    }
  }
  template <class Visit>
  void each_live(Visit&& visit) const {
    for (const Twig* twig = first_twig(); twig != nullptr; twig = beside(*twig, Side::right)) {
      each_of(*twig, twig->live, visit);
    }
  }

  /// These sum the depths that they need, and so are for edits only.
  [[nodiscard]] Bound subtree_start(Run& run) noexcept;
  [[nodiscard]] Bound subtree_end(Run& run) noexcept { return sink(run, -run.closes()); }
  /// The first child on a side of `parent` where it has one, or of the root.
  [[nodiscard]] Run& first_child(Run* parent, Side side) noexcept;

  /// Fills an empty order with one run or more, whose brackets are set, in O(n). It stays empty if this throws.
  void assign(std::span<const RunId> runs);
  /// Once this has returned, `insert` cannot fail for a gap after this run, or at the start.
  void reserve(const Run* after);
  void insert(Run& run, const Gap& gap) noexcept;
  void erase(Run& run) noexcept;
  /// Moves the runs from `from` to `to`, however many they are, or none if it throws. `after` is not before `to` among
  /// them.
  void move(Run& from, Run& to, Run* after);
  /// It does not release the runs.
  void clear() noexcept;

  /// After a change to a run's length, or to whether it shows or has content as well.
  void grow_by(const Run& run, const Extent& change) noexcept { OrderTree::grow_by(twig_of(run), change); }
  void update(const Run& run, const Extent& change) noexcept;
  void add_brackets(Run& run, std::int32_t opens, std::int32_t closes) noexcept;

 private:
  struct Discard {
    RunPool* pool;
    void operator()(Twig* twig) const noexcept;
  };
  using OwnedTwig = std::unique_ptr<Twig, Discard>;

  [[nodiscard]] static std::uint64_t live_bit(const Run& run, std::size_t index) noexcept {
    return std::uint64_t{run.shown() || run.has_content()} << index;
  }
  [[nodiscard]] static std::uint64_t bits_below(std::size_t index) noexcept {
    return index < Twig::capacity ? (std::uint64_t{1} << index) - 1 : ~std::uint64_t{0};
  }
  template <class Visit>
  void each_of(const Twig& twig, std::uint64_t chosen, Visit&& visit) const {
    for (; chosen != 0; chosen &= chosen - 1) visit(pool_[twig.runs[std::countr_zero(chosen)]]);
  }
  [[nodiscard]] Twig& twig_of(const Run& run) const noexcept { return pool_.twigs()[run.twig_]; }
  [[nodiscard]] Twig* first_twig() const noexcept { return static_cast<Twig*>(tree_.edge(Side::left)); }
  [[nodiscard]] static Twig* beside(const Twig& twig, Side side) noexcept {
    return static_cast<Twig*>(OrderTree::neighbour(twig, side));
  }
  [[nodiscard]] Run* edge_of(const OrderTree::Entry* twig, Side side) const noexcept;
  [[nodiscard]] Run* neighbour(const Run& run, Side side) const noexcept;
  [[nodiscard]] Twig* next_sinking(const Twig& twig, Side side, std::int32_t& depth) noexcept;
  [[nodiscard]] Bound sink(Run& run, std::int32_t depth) noexcept;

  [[nodiscard]] OwnedTwig make_twig(std::size_t room);
  void cut(Twig& twig, std::size_t kept);
  void give_tail(Twig& from, std::size_t kept, Twig& to) noexcept;
  void mend(Twig& twig) noexcept;

  RunPool& pool_;
  OrderTree tree_;
};

}  // namespace aunar::detail
