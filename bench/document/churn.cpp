// Passes 1,000,000 keys through a window of 1,000 live ones. One transaction sets a key and removes the oldest.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_churn() {
  constexpr std::size_t window = 1000;
  const std::size_t keys = 1'000'000 * scale();
  const auto paths = numbered("/key", window + keys);
  Document old;
  for (std::size_t key = 0; key < window; ++key) set(old, paths[key], key);
  const Bytes start = old.save();

  const Memory memory;
  Document document = Document::load(start);
  time_edits(keys, memory, at_most(flat_memory), [&](std::size_t oldest) {
    document.change([&](Transaction& tx) {
      tx.set(paths[oldest + window], oldest + window);
      tx.remove(paths[oldest]);
    });
  });

  Json expected;
  for (std::size_t key = keys; key < keys + window; ++key) expected[paths[key].substr(1)] = key;
  check_history_left_no_trace(document, old, std::move(expected), memory);
}

const Workload churn_workload{"churn", run_churn};

}  // namespace
}  // namespace aunar::bench
