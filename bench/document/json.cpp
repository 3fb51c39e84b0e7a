// Imports the file of real JSON that AUNAR_BENCH_JSON names, from its text. Then saves, loads and reads it all as text.

#include "measures.hpp"
#include "real_json.hpp"

namespace aunar::bench {
namespace {

void run_json() {
  const std::string text = content_of(real_json_file());
  const auto size = static_cast<double>(text.size());
  report("file_bytes", size);

  const Memory memory;
  Document document;
  const auto import_text = [&] { document.edit([&](Transaction& tx) { tx.import_json_text("", text); }); };
  report("import_seconds", cpu_seconds(import_text));
  report("import_peak_to_file_ratio", (size + memory.peak()) / size, peak_to_file);
  const double held = memory.held();
  report("memory_bytes", held);

  const Document loaded = save_and_load(document, real_json_probe, memory);
  std::string all;
  report("read_all_seconds", cpu_seconds([&] { all = loaded.to_json_text("", OnConflict::fail); }));

  const Version imported = document.version();
  const Memory again;
  report("import_again_seconds", cpu_seconds(import_text));
  report("import_again_peak_to_file_ratio", (size + held + again.peak()) / size, peak_to_file);
  check(document.version() == imported, "importing the same text again changes nothing");
  check(parse_json(all) == parse_json(text), "the loaded replica equals the file");
}

const Workload json_workload{"json", run_json};

}  // namespace
}  // namespace aunar::bench
