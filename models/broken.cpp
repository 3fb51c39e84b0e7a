#include "models/broken_counters.hpp"
#include "models/broken_registers.hpp"
#include "models/broken_sets.hpp"
#include "models/catalogue.hpp"
#include "models/specifications.hpp"

namespace aunar::sim::subjects {
namespace {

template <Subject S>
Entry broken_entry(const char* name, const char* fault) {
  return {{S{}, name}, fault, true};
}

template <NumberMerge Merge>
using OneNumberSubject = CounterSubject<OneNumber<Merge>>;
template <StampFault Fault>
using StampSubject = LatestSubject<BrokenLatest<Fault>>;
template <TagFault Fault>
using TagSubject = AddWinsSubject<BrokenTagSet<Fault>>;

}  // namespace

std::vector<Entry> broken() {
  return {
      broken_entry<OneNumberSubject<NumberMerge::sum>>("counter-merges-by-sum", "a counter that merges by sum"),
      broken_entry<OneNumberSubject<NumberMerge::max>>("counter-single-max", "a counter kept as a single max"),
      broken_entry<CounterSubject<DeltaIsIncrement>>("counter-delta-is-increment",
                                                     "a counter whose delta is the increment"),
      broken_entry<CounterSubject<DecrementsInPlace>>("counter-decrements-in-place",
                                                      "a counter that decrements in place"),
      broken_entry<AddWinsSubject<DeletingSet>>("set-really-deletes", "a set that really deletes"),
      broken_entry<OneNumberSubject<NumberMerge::keep_left>>("merge-keeps-left", "a merge that keeps its left side"),
      broken_entry<OneNumberSubject<NumberMerge::bottom>>("merge-returns-bottom", "a merge that returns the bottom"),
      broken_entry<OneNumberSubject<NumberMerge::average>>("merge-rounded-average",
                                                           "a merge that takes a rounded average"),
      broken_entry<StampSubject<StampFault::no_tie_break>>("lww-no-tie-break", "latest-wins with no tie-break"),
      broken_entry<StampSubject<StampFault::clock_goes_back>>("lww-clock-goes-back",
                                                              "latest-wins whose clock goes back"),
      broken_entry<MultiValueSubject<OneClockRegister>>("mv-not-associative",
                                                        "a multi-value merge that is not associative"),
      broken_entry<MultiValueSubject<DuplicatingRegister>>("mv-keeps-duplicates",
                                                           "a multi-value merge that keeps duplicates"),
      broken_entry<TagSubject<TagFault::drops_removals>>("or-set-drops-removals",
                                                         "an observed-remove set whose merge drops removals"),
      broken_entry<TagSubject<TagFault::tag_is_value>>("or-set-tag-is-value",
                                                       "an observed-remove set whose tag is the value"),
      broken_entry<TagSubject<TagFault::ignores_gaps>>("context-ignores-gaps", "a causal context that ignores gaps"),
  };
}

}  // namespace aunar::sim::subjects
