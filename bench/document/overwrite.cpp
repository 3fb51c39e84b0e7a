// Makes 1,000,000 writes at random to 1,000 keys.

#include <aunar/sim/random.hpp>

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_overwrite() {
  constexpr std::size_t keys = 1000;
  const std::size_t writes = 1'000'000 * scale();
  const auto paths = numbered("/key", keys);
  const auto values = numbered("value-", writes);
  sim::Random random(1);
  std::vector<std::size_t> last_write(keys);
  Document old;
  for (const auto& path : paths) set(old, path, "old");
  const Bytes start = old.save();

  const Memory memory;
  Document document = Document::load(start);
  time_edits(writes, memory, at_most(flat_memory), [&](std::size_t write) {
    const std::size_t key = random.below(keys);
    set(document, paths[key], values[write]);
    last_write[key] = write;
  });

  Json expected;
  for (std::size_t key = 0; key < keys; ++key) expected[paths[key].substr(1)] = values[last_write[key]];
  check_history_left_no_trace(document, old, std::move(expected), memory);
}

const Workload overwrite_workload{"overwrite", run_overwrite};

}  // namespace
}  // namespace aunar::bench
