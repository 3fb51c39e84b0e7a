#pragma once

#include <vector>

#include "sequence/fugue_walk.hpp"
#include "sequence/run_starts.hpp"
#include "sequence/sequence.hpp"

namespace aunar::detail {

/// Fills an empty sequence at once, in O(n): its runs are cut and ordered in flat arrays, with no search. After a
/// throw the sequence is to be discarded. One builder serves any number of sequences in turn.
class SequenceBuilder {
 public:
  SequenceBuilder() = default;
  SequenceBuilder(const SequenceBuilder&) = delete;
  SequenceBuilder& operator=(const SequenceBuilder&) = delete;
  ~SequenceBuilder() { release_runs(); }

  /// The sequence's items come in order of dot.
  void add(Sequence& sequence, const ItemsView& items);
  /// Says false, and adds nothing, if another sequence of the index has any of those dots.
  [[nodiscard]] bool finish();

 private:
  /// Items with consecutive dots. Laid end to end, the stretches give each item an offset.
  struct Stretch {
    DotRange dots;
    std::uint64_t offset;
  };

  void add_run(const ItemsView& items);
  [[nodiscard]] std::optional<std::uint64_t> offset_of(Dot dot) const noexcept;
  [[nodiscard]] bool add_all(std::uint64_t items);
  [[nodiscard]] bool find_parents(RunStarts& cuts, std::vector<std::uint64_t>& parents) const;
  [[nodiscard]] FugueWalk cut_runs(RunStarts& cuts, std::span<const std::uint64_t> parents);
  void hand_over(std::span<const RunId> order);
  void add_one_by_one();
  void release_runs() noexcept;

  Sequence* sequence_ = nullptr;
  std::vector<Stretch> stretches_;
  /// In order of dot. They are the builder's until the index has them.
  std::vector<RunId> runs_;
  /// While those are being cut, the ones whose turn has yet to come.
  std::vector<RunId> uncut_;
};

}  // namespace aunar::detail
