// Sets 100,000 keys to short values, one transaction each. Then saves, loads and reads.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_fill() {
  const std::size_t keys = 100'000 * scale();
  const auto paths = numbered("/key", keys);
  const auto values = numbered("v", keys);

  const Memory memory;
  Document document;
  const auto write = [&] {
    for (std::size_t i = 0; i < keys; ++i) set(document, paths[i], values[i]);
  };
  report("write_seconds", cpu_seconds(write));
  report("memory_per_key_bytes", memory.held() / static_cast<double>(keys), at_most(120));

  const Document loaded = save_and_load(document, paths[keys / 2], memory);
  Json all;
  report("read_all_seconds", cpu_seconds([&] { all = content(loaded); }));
  report("json_bytes", static_cast<double>(all.dump().size()));

  check(all.size() == keys, "every key is there");
  for (std::size_t i = 0; i < keys; ++i) check(all.at(paths[i].substr(1)) == values[i], "each key has its value");
}

const Workload fill_workload{"fill", run_fill};

}  // namespace
}  // namespace aunar::bench
