// Sets 100,000 keys to short values, one transaction each. Then saves, loads and reads.

#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_fill() {
  constexpr std::size_t keys = 100'000;
  const auto paths = key_paths(keys);
  const auto value = [](std::size_t i) { return "v" + std::to_string(i); };

  const double before = heap_bytes();
  Document document;
  const auto write = [&] {
    for (std::size_t i = 0; i < keys; ++i) set(document, paths[i], value(i));
  };
  report("write_seconds", seconds(write));
  report("memory_per_key_bytes", (heap_bytes() - before) / keys, at_most(120));

  const Document loaded = save_and_load(document, paths[keys / 2]);
  Json all;
  report("read_all_seconds", seconds([&] { all = content(loaded); }));
  report("json_bytes", static_cast<double>(all.dump().size()));

  check(all.size() == keys, "every key is there");
  for (std::size_t i = 0; i < keys; ++i) check(all.at(paths[i].substr(1)) == value(i), "each key has its value");
}

const Workload fill_workload{"fill", run_fill};

}  // namespace
}  // namespace aunar::bench
