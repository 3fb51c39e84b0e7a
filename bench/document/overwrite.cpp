// Makes 1,000,000 writes at random to 1,000 keys.

#include "measures.hpp"

#include <random>

namespace aunar::bench {
namespace {

void run_overwrite() {
  constexpr std::size_t keys = 1000;
  constexpr std::size_t writes = 1'000'000;
  const auto paths = key_paths(keys);
  const auto value = [](std::size_t write) { return "value-" + std::to_string(write); };
  std::mt19937_64 random(writes);
  std::vector<std::size_t> last_write(keys);

  Document old;
  for (const auto& path : paths) set(old, path, "old");
  Document document;
  time_edits(writes, at_most(flat_memory), [&](std::size_t write) {
    if (write == 0) document.merge(old.state());  // Here, so that its memory is counted.
    const std::size_t key = random() % keys;
    set(document, paths[key], value(write));
    last_write[key] = write;
  });

  Json expected;
  for (std::size_t key = 0; key < keys; ++key) expected[paths[key].substr(1)] = value(last_write[key]);
  check_history_left_no_trace(document, old, std::move(expected));
}

const Workload overwrite_workload{"overwrite", run_overwrite};

}  // namespace
}  // namespace aunar::bench
