#include "sequence/sequence_builder.hpp"

#include <algorithm>
#include <limits>

namespace aunar::detail {
namespace {

// With fewer runs, or more items for each, the arrays cost more than they save.
constexpr std::size_t least_runs_worth_arrays = 4;
constexpr std::uint64_t most_items_for_a_run = 1024;
constexpr std::uint64_t no_parent = std::numeric_limits<std::uint64_t>::max();

}  // namespace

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
  for (std::vector<RunId>* const runs : {&runs_, &uncut_}) {
    for (const RunId run : *runs) sequence_->index_.pool().release(sequence_->index_.pool()[run]);
    runs->clear();
  }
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
  } else if (runs_.size() < least_runs_worth_arrays || items / most_items_for_a_run > runs_.size() || !add_all(items)) {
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

/// Says false for an absent parent or a cycle, which only `Sequence::add` knows what to do with.
bool SequenceBuilder::add_all(std::uint64_t items) {
  RunPool& pool = sequence_->index_.pool();
  RunStarts cuts(items);
  std::vector<std::uint64_t> parents;
  if (!find_parents(cuts, parents)) return false;
  FugueWalk walk = cut_runs(cuts, parents);
  parents = std::vector<std::uint64_t>();
  walk.thread([&](std::uint32_t one, std::uint32_t next) {
    for (const std::uint32_t run : {one, next})
      sequence_->make_rare().siblings.insert(Sequence::as_sibling(pool[runs_[run]]));
  });

  std::vector<RunId> order;
  order.reserve(runs_.size());
  walk.follow([&](std::uint32_t run, std::int32_t opens, std::int32_t closes) {
    pool[order.emplace_back(runs_[run])].set_brackets(opens, closes);
  });
  if (order.size() < runs_.size()) return false;
  hand_over(order);
  return true;
}

/// Gives the offset of each run's parent, and the cuts that put every parent at the edge of a run.
bool SequenceBuilder::find_parents(RunStarts& cuts, std::vector<std::uint64_t>& parents) const {
  parents.reserve(runs_.size());
  std::uint64_t offset = 0;
  for (const RunId id : runs_) {
    const Run& run = sequence_->index_.pool()[id];
    cuts.add(std::exchange(offset, offset + run.length()));
    const auto [parent, side] = run.anchor();
    const std::optional<std::uint64_t> found = parent ? offset_of(parent) : no_parent;
    if (!found) return false;
    if (parent) cuts.add(*found + (side == Side::left ? 0 : 1));
    parents.push_back(*found);
  }
  cuts.add(offset);
  return true;
}

FugueWalk SequenceBuilder::cut_runs(RunStarts& cuts, std::span<const std::uint64_t> parents) {
  RunPool& pool = sequence_->index_.pool();
  const std::uint32_t count = cuts.count() - 1;
  FugueWalk walk(count);
  uncut_.reserve(count);
  uncut_.swap(runs_);
  std::ranges::reverse(uncut_);
  std::uint64_t offset = 0;
  for (const std::uint64_t parent : parents) {
    auto number = static_cast<std::uint32_t>(runs_.size());
    Run* run = &pool[runs_.emplace_back(uncut_.back())];
    uncut_.pop_back();
    if (parent != no_parent) walk.hang(number, cuts.run_at(parent), run->left_ ? Side::left : Side::right);
    const std::uint64_t end = offset + run->length();
    for (std::uint64_t cut = cuts.after(offset); cut < end; cut = cuts.after(offset = cut), ++number) {
      Run& head = *std::exchange(run, pool.make_tail(*run, cut - offset).release());
      head.hold_part(head, 0, cut - offset);
      runs_.push_back(run->id());
      walk.hang(number + 1, number, Side::right);
    }
    offset = end;
  }
  return walk;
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
