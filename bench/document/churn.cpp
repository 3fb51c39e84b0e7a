// Passes 1,000,000 keys through a window of 1,000 live ones. One transaction sets a key and removes the oldest.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_churn() {
  constexpr std::size_t window = 1000;
  const std::size_t count = 1'000'000 * scale();
  const auto keys = numbered("key", window + count);
  Document old;
  for (std::size_t key = 0; key < window; ++key) set(old, "/" + keys[key], key);
  const Bytes start = old.save();

  const Memory memory;
  Document document = Document::load(start);
  Handle map = document.handle("");
  time_edits(count, memory, at_most(flat_memory), [&](std::size_t oldest) {
    document.edit([&](Transaction& tx) {
      map.set(tx, keys[oldest + window], oldest + window);
      map.remove(tx, keys[oldest]);
    });
  });

  Json expected;
  for (std::size_t key = count; key < count + window; ++key) expected[keys[key]] = key;
  check_history_left_no_trace(document, old, std::move(expected), memory);
}

const Workload churn_workload{"churn", run_churn};

}  // namespace
}  // namespace aunar::bench
