// Sets 100,000 keys to short values, one transaction each. Then saves, loads and reads.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_fill() {
  const std::size_t count = 100'000 * scale();
  const auto keys = numbered("key", count);
  const auto values = numbered("v", count);

  const Memory memory;
  Document document;
  Handle map = document.handle("");
  const auto write = [&] {
    for (std::size_t i = 0; i < count; ++i) document.edit([&](Transaction& tx) { map.set(tx, keys[i], values[i]); });
  };
  report("write_seconds", cpu_seconds(write));
  report("memory_per_key_bytes", memory.held() / static_cast<double>(count), at_most(120));

  const Document loaded = save_and_load(document, "/" + keys[count / 2], memory);
  Json all;
  report("read_all_seconds", cpu_seconds([&] { all = content(loaded); }));
  report("json_bytes", static_cast<double>(all.dump().size()));

  check(all.size() == count, "every key is there");
  for (std::size_t i = 0; i < count; ++i) check(all.at(keys[i]) == values[i], "each key has its value");
}

const Workload fill_workload{"fill", run_fill};

}  // namespace
}  // namespace aunar::bench
