// Makes 1,000,000 writes at random to 1,000 keys.

#include <aunar/sim/random.hpp>

#include "measures.hpp"

namespace aunar::bench {
namespace {

/// The same writes with no handle, each of which returns its delta.
void write_by_path(Document document, const std::vector<std::string>& values, const Json& expected) {
  const auto paths = numbered("/key", expected.size());
  sim::Random random(1);
  const auto write = [&] {
    for (const auto& value : values) set(document, paths[random.below(paths.size())], value);
  };
  report("write_by_path_seconds", cpu_seconds(write));
  check(content(document) == expected, "writes by path leave the same content");
}

void run_overwrite() {
  const std::size_t writes = 1'000'000 * scale();
  const auto keys = numbered("key", 1000);
  const auto values = numbered("value-", writes);
  sim::Random random(1);
  std::vector<std::size_t> last_write(keys.size());
  Document old;
  for (const auto& key : keys) set(old, "/" + key, "old");
  const Bytes start = old.save();

  const Memory memory;
  Document document = Document::load(start);
  Handle map = document.handle("");
  time_edits(writes, memory, at_most(flat_memory), [&](std::size_t write) {
    const std::size_t key = random.below(keys.size());
    document.edit([&](Transaction& tx) { map.set(tx, keys[key], values[write]); });
    last_write[key] = write;
  });

  Json expected;
  for (std::size_t key = 0; key < keys.size(); ++key) expected[keys[key]] = values[last_write[key]];
  check_history_left_no_trace(document, old, expected, memory);
  write_by_path(Document::load(start), values, expected);
}

const Workload overwrite_workload{"overwrite", run_overwrite};

}  // namespace
}  // namespace aunar::bench
