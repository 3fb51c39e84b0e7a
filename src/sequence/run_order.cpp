// The calls of `RunOrder` that change it.

#include "sequence/run_order.hpp"

#include <cassert>

namespace aunar::detail {

void RunOrder::Discard::operator()(Twig* twig) const noexcept {
  pool->twigs().remove(twig->number);
  delete twig;
}

RunOrder::OwnedTwig RunOrder::make_twig(std::size_t room) {
  auto twig = std::make_unique<Twig>();
  twig->runs.reserve(room);
  twig->number = pool_.twigs().add(*twig);
  return {twig.release(), {&pool_}};
}

void RunOrder::clear() noexcept {
  while (Twig* const twig = first_twig()) {
    tree_.erase(*twig);
    Discard{&pool_}(twig);
  }
}

void RunOrder::assign(std::span<const RunId> runs) {
  std::vector<OwnedTwig> twigs;
  std::vector<OrderTree::Entry*> leaves;
  while (!runs.empty()) {
    const std::span own = runs.first(std::min(runs.size(), Twig::capacity));
    Twig& twig = *twigs.emplace_back(make_twig(own.size()));
    twig.runs.assign(own.begin(), own.end());
    for (std::size_t i = 0; i < own.size(); ++i) {
      Run& run = pool_[own[i]];
      run.twig_ = twig.number;
      twig.live |= live_bit(run, i);
    }
    each_of(twig, twig.live, [&](const Run& run) { twig.extent += run.extent(); });
    leaves.push_back(&twig);
    runs = runs.subspan(own.size());
  }
  tree_.assign(std::move(leaves));
  for (OwnedTwig& twig : twigs) std::ignore = twig.release();
}

/// `to` has room for them.
void RunOrder::give_tail(Twig& from, std::size_t kept, Twig& to) noexcept {
  Extent moved;
  each_of(from, from.live & ~bits_below(kept), [&](const Run& run) { moved += run.extent(); });
  to.live |= from.live >> kept << to.runs.size();
  from.live &= bits_below(kept);
  for (std::size_t i = kept; i < from.runs.size(); ++i) pool_[to.runs.emplace_back(from.runs[i])].twig_ = to.number;
  from.runs.resize(kept);
  OrderTree::grow_by(from, Extent{} - moved);
  OrderTree::grow_by(to, moved);
  OrderTree::make_stale(from);
  OrderTree::make_stale(to);
}

void RunOrder::cut(Twig& twig, std::size_t kept) {
  if (kept == 0 || kept == twig.runs.size()) return;
  OwnedTwig tail = make_twig(Twig::capacity);
  tree_.insert(*tail, twig);
  give_tail(twig, kept, *tail.release());
}

void RunOrder::reserve(const Run* after) {
  if (empty()) {
    OwnedTwig only = make_twig(1);
    tree_.assign({only.get()});
    return (void)only.release();
  }
  Twig& twig = after != nullptr ? twig_of(*after) : *first_twig();
  const std::size_t size = twig.runs.size();
  if (size < twig.runs.capacity() && size < Twig::capacity) return;
  if (size < Twig::capacity) return twig.runs.reserve(std::min(2 * size, Twig::capacity));
  // Runs that are added at one end leave full twigs behind.
  const std::size_t index = after != nullptr ? twig.index_of(*after) + 1 : 0;
  cut(twig, index == 0 ? 1 : index == size ? size - 1 : size / 2);
}

void RunOrder::insert(Run& run, const Gap& gap) noexcept {
  Twig& twig = gap.after != nullptr ? twig_of(*gap.after) : *first_twig();
  const std::size_t index = gap.after != nullptr ? twig.index_of(*gap.after) + 1 : 0;
  assert(twig.runs.size() < std::min(twig.runs.capacity(), Twig::capacity));
  twig.runs.insert(twig.runs.begin() + static_cast<std::ptrdiff_t>(index), run.id());
  twig.live = (twig.live & bits_below(index)) | live_bit(run, index) | (twig.live & ~bits_below(index)) << 1;
  run.twig_ = twig.number;
  if (run.shown()) OrderTree::grow_by(twig, run.extent());
  if (gap.lender != nullptr) add_brackets(*gap.lender, -gap.opens, -gap.closes);
  add_brackets(run, gap.opens, gap.closes);
}

void RunOrder::erase(Run& run) noexcept {
  Twig& twig = twig_of(run);
  const std::size_t index = twig.index_of(run);
  twig.runs.erase(twig.runs.begin() + static_cast<std::ptrdiff_t>(index));
  twig.live = (twig.live & bits_below(index)) | (twig.live >> 1 & ~bits_below(index));
  OrderTree::grow_by(twig, Extent{} - run.extent());
  OrderTree::make_stale(twig);
  mend(twig);
}

/// Joins a twig that has few runs with one beside it, if they fit.
void RunOrder::mend(Twig& twig) noexcept {
  const auto fit = [](const Twig* left, const Twig* right) {
    return left != nullptr && right != nullptr &&
           left->runs.size() + right->runs.size() <= std::min(left->runs.capacity(), Twig::capacity * 3 / 4);
  };
  if (twig.runs.size() >= Twig::capacity / 4) return;
  Twig* left = &twig;
  Twig* right = &twig;
  if (!twig.runs.empty()) {
    right = beside(twig, Side::right);
    if (!fit(left, right)) std::tie(left, right) = std::pair(beside(twig, Side::left), &twig);
    if (!fit(left, right)) return;
    give_tail(*right, 0, *left);
  }
  tree_.erase(*right);
  Discard{&pool_}(right);
}

void RunOrder::move(Run& from, Run& to, Run* after) {
  Run* const before = previous(from);
  if (after == before || after == &to) return;
  // After three cuts the runs to move fill whole twigs.
  for (const Run* const seam : {before, &to, after}) {
    if (seam != nullptr) cut(twig_of(*seam), twig_of(*seam).index_of(*seam) + 1);
  }
  tree_.move(twig_of(from), twig_of(to), after != nullptr ? &twig_of(*after) : nullptr);
  for (const Run* const seam : {before, &from, &to, after}) {
    if (seam != nullptr) mend(twig_of(*seam));
  }
}

void RunOrder::update(const Run& run, const Extent& change) noexcept {
  Twig& twig = twig_of(run);
  const std::size_t index = twig.index_of(run);
  twig.live = (twig.live & ~(std::uint64_t{1} << index)) | live_bit(run, index);
  OrderTree::grow_by(twig, change);
}

void RunOrder::add_brackets(Run& run, std::int32_t opens, std::int32_t closes) noexcept {
  assert(std::min(run.opens() + opens, run.closes() + closes) == 0 ||
         std::min(run.opens() + opens, run.closes() + closes) == 1);
  run.set_brackets(run.opens() + opens, run.closes() + closes);
  OrderTree::make_stale(twig_of(run));
}

}  // namespace aunar::detail
