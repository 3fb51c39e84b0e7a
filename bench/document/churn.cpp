// Passes 1,000,000 keys through a window of 1,000 live ones. One transaction sets a key and removes the oldest.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_churn() {
  constexpr std::size_t window = 1000;
  constexpr std::size_t keys = 1'000'000;
  const auto paths = key_paths(window + keys);

  Document old;
  for (std::size_t key = 0; key < window; ++key) set(old, paths[key], key);
  Document document;
  time_edits(keys, at_most(flat_memory), [&](std::size_t oldest) {
    if (oldest == 0) document.merge(old.state());  // Here, so that its memory is counted.
    document.change([&](Transaction& tx) {
      tx.set(paths[oldest + window], oldest + window);
      tx.remove(paths[oldest]);
    });
  });

  Json expected;
  for (std::size_t key = keys; key < keys + window; ++key) expected[paths[key].substr(1)] = key;
  check_history_left_no_trace(document, old, std::move(expected));
}

const Workload churn_workload{"churn", run_churn};

}  // namespace
}  // namespace aunar::bench
