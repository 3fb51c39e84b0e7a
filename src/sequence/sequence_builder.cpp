#include "sequence/sequence_builder.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace aunar::detail {
namespace {

// With fewer runs, or more items for each, the arrays cost more than they save.
constexpr std::size_t least_runs_worth_arrays = 4;
constexpr std::uint64_t most_items_for_a_run = 1024;

/// A walk of the Fugue tree enters each run, reads it and leaves it. Step 0 starts the walk, and ends it.
enum Stage : std::uint8_t { enter, read, leave, stages };
std::uint32_t step_of(std::size_t run, Stage stage) noexcept {
  return static_cast<std::uint32_t>((stages * (run + 1)) + stage);
}

}  // namespace

/// A bit for each offset at which a run starts. Counting them finds the run that holds any item.
class SequenceBuilder::Cuts {
 public:
  explicit Cuts(std::uint64_t items) : words_((items / 64) + 1) {}

  void add(std::uint64_t offset) noexcept { words_[offset / 64] |= std::uint64_t{1} << (offset % 64); }
  /// The first after `offset`. There is one.
  [[nodiscard]] std::uint64_t after(std::uint64_t offset) const noexcept {
    std::size_t word = offset / 64;
    std::uint64_t bits = words_[word] & (~std::uint64_t{1} << (offset % 64));
    while (bits == 0) bits = words_[++word];
    return (std::uint64_t{word} * 64) + static_cast<unsigned>(std::countr_zero(bits));
  }
  /// Call it after the last `add`. Returns how many there are.
  std::uint32_t count() {
    std::uint32_t total = 0;
    counts_.reserve(words_.size());
    for (const std::uint64_t word : words_) counts_.push_back(std::exchange(total, total + std::popcount(word)));
    return total;
  }
  [[nodiscard]] std::size_t run_at(std::uint64_t offset) const noexcept {
    return counts_[offset / 64] + std::popcount(words_[offset / 64] << (63 - (offset % 64))) - 1U;
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> counts_;
};

void SequenceBuilder::add(Sequence& sequence, const ItemsView& items) {
  sequence_ = &sequence;
  if (!stretches_.empty() && stretches_.back().dots.end() == items.dots.first) {
    stretches_.back().dots.length += items.dots.length;
  } else {
    // Offsets that would wrap are never used, since so many items are added one by one.
    const std::uint64_t end = stretches_.empty() ? 0 : stretches_.back().offset + stretches_.back().dots.length;
    stretches_.push_back({items.dots, std::min(end, counter_limit)});
  }
  if (items.text.empty() || items.dots.length <= longest_text_run) return add_run(items);
  Slicer slicer(items);
  for (std::uint64_t done = 0; done < items.dots.length; done += longest_text_run) {
    add_run(slicer.view({items.dots.first + done, std::min(longest_text_run, items.dots.length - done)}));
  }
}

void SequenceBuilder::add_run(const ItemsView& items) {
  if (sequence_->bytes.size() > std::numeric_limits<std::uint32_t>::max() - Sequence::content_size(items)) {
    Sequence::refuse_size();
  }
  RunPool::Owned run = sequence_->index_.pool().make(*sequence_, items.dots.first, items.anchor);
  sequence_->put_content(*run, items);
  run->shown_ = !items.text.empty();
  runs_.push_back(run->id());
  std::ignore = run.release();
}

void SequenceBuilder::release_runs() noexcept {
  for (const RunId run : runs_) sequence_->index_.pool().release(sequence_->index_.pool()[run]);
  runs_.clear();
  stretches_.clear();
}

std::optional<std::uint64_t> SequenceBuilder::offset_of(Dot dot) const noexcept {
  const auto starts_later = [](Dot one, const Stretch& stretch) { return one < stretch.dots.first; };
  const Stretch& stretch = *std::prev(std::upper_bound(stretches_.begin() + 1, stretches_.end(), dot, starts_later));
  const std::uint64_t skipped = dot.counter - stretch.dots.first.counter;
  if (dot.writer != stretch.dots.first.writer || skipped >= stretch.dots.length) return std::nullopt;
  return stretch.offset + skipped;
}

bool SequenceBuilder::finish() {
  if (runs_.empty()) return true;
  bool repeated = false;
  for (const Stretch& stretch : stretches_)
    sequence_->index_.each_in(stretch.dots, [&](const Slice&) { repeated = true; });
  const std::uint64_t items = stretches_.back().offset + stretches_.back().dots.length;
  if (repeated) {
    release_runs();
  } else if (runs_.size() < least_runs_worth_arrays || items / most_items_for_a_run > runs_.size()) {
    add_one_by_one();
  } else if (Cuts cuts(items); !cut_runs(cuts) || !order_runs(cuts)) {
    // Only `Sequence::add` knows what to do with an absent parent or a cycle.
    add_one_by_one();
  }
  return !repeated;
}

void SequenceBuilder::add_one_by_one() {
  std::vector<Items> all;
  all.reserve(runs_.size());
  for (const RunId run : runs_) all.push_back(sequence_->index_.pool()[run].items().copy());
  release_runs();
  sequence_->bytes.clear();
  sequence_->rare_ = nullptr;
  for (const Items& items : all) sequence_->add(items);
}

/// Cuts the runs so that every parent is at the edge of one. Says false if one is absent.
bool SequenceBuilder::cut_runs(Cuts& cuts) {
  RunPool& pool = sequence_->index_.pool();
  std::uint64_t offset = 0;
  for (const RunId id : runs_) {
    cuts.add(std::exchange(offset, offset + pool[id].length()));
    const Anchor anchor = pool[id].anchor();
    if (!anchor.parent) continue;
    const std::optional<std::uint64_t> parent = offset_of(anchor.parent);
    if (!parent) return false;
    cuts.add(*parent + (anchor.side == Side::left ? 0 : 1));
  }
  cuts.add(offset);

  std::vector<RunId> pieces;
  pieces.reserve(cuts.count());
  offset = 0;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    Run* run = &pool[pieces.emplace_back(runs_[i])];
    for (std::uint64_t end = offset + run->length(), cut = 0; (cut = cuts.after(offset)) < end; offset = cut) {
      const Dot last = run->first() + (cut - offset - 1);
      Run* tail = nullptr;
      try {
        tail = pool.make(*sequence_, last + 1, {last}).release();
      } catch (...) {
        pieces.insert(pieces.end(), runs_.begin() + static_cast<std::ptrdiff_t>(i + 1), runs_.end());
        runs_.swap(pieces);
        throw;
      }
      tail->hold_part(*run, cut - offset, end - cut);
      tail->shown_ = run->shown_;
      run->hold_part(*run, 0, cut - offset);
      run = tail;
      pieces.push_back(run->id());
    }
    offset += run->length();
  }
  runs_.swap(pieces);
  return true;
}

/// Threads each run's steps in after its parent's, and follows them. Says false if a cycle keeps any out of the walk.
bool SequenceBuilder::order_runs(const Cuts& cuts) {
  RunPool& pool = sequence_->index_.pool();
  std::vector<std::uint32_t> next(step_of(runs_.size(), enter));
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    next[step_of(run, enter)] = step_of(run, read);
    next[step_of(run, read)] = step_of(run, leave);
  }
  // The last goes first, which leaves siblings in order of dot.
  for (std::size_t run = runs_.size(); run-- > 0;) {
    const Anchor anchor = pool[runs_[run]].anchor();
    std::uint32_t hook = 0;
    if (anchor.parent) hook = step_of(cuts.run_at(*offset_of(anchor.parent)), anchor.side == Side::left ? enter : read);
    const std::uint32_t later = next[step_of(run, leave)] = std::exchange(next[hook], step_of(run, enter));
    if (later == 0 || later % stages != enter) continue;
    for (const std::size_t sibling : {run, std::size_t{(later / stages) - 1}}) {
      sequence_->make_rare().siblings.emplace(anchor, pool[runs_[sibling]].first());
    }
  }

  std::vector<RunId> order;
  order.reserve(runs_.size());
  for (std::uint32_t step = next[0]; step != 0;) {
    std::int32_t opens = 0;
    std::int32_t closes = 0;
    for (; step % stages == enter; step = next[step]) ++opens;
    Run& run = pool[order.emplace_back(runs_[(step / stages) - 1])];
    for (step = next[step]; step % stages == leave; step = next[step]) ++closes;
    run.set_brackets(opens, closes);
  }
  if (order.size() < runs_.size()) return false;
  hand_over(order);
  return true;
}

/// Gives the runs to the index and the order: to both, or if it throws to neither.
void SequenceBuilder::hand_over(std::span<const RunId> order) {
  RunIndex& index = sequence_->index_;
  std::span rest(runs_);
  try {
    for (const Stretch& stretch : stretches_) {
      const auto is_in_it = [&](RunId run) { return index.pool()[run].first() < stretch.dots.end(); };
      const auto end = std::ranges::partition_point(rest, is_in_it);
      index.insert({rest.begin(), end});
      rest = {end, rest.end()};
    }
    sequence_->order_.assign(order);
  } catch (...) {
    for (const RunId run : std::span(runs_).first(runs_.size() - rest.size())) index.erase(index.pool()[run]);
    throw;
  }
  sequence_->run_count_ = static_cast<std::uint32_t>(runs_.size());
  runs_.clear();
  stretches_.clear();
}

}  // namespace aunar::detail
