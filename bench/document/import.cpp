// Imports 20 MB of JSON text.

#include "catalogue.hpp"
#include "measures.hpp"

namespace aunar::bench {
namespace {

void run_import() {
  const std::string text = catalogue(20'000'000 * scale());
  const auto size = static_cast<double>(text.size());
  const Memory memory;
  Document document;
  const auto import_text = [&] { document.change([&](Transaction& tx) { tx.import_json("", parse_json(text)); }); };
  report("json_bytes", size);
  report("write_seconds", cpu_seconds(import_text), at_most(10 * static_cast<double>(scale())));
  report("peak_memory_to_json_ratio", (size + memory.peak()) / size, at_most(15));
  report("memory_bytes", memory.held());

  const Version imported = document.version();
  report("import_again_seconds", cpu_seconds(import_text));
  check(document.version() == imported, "importing the same text again changes nothing");
  check(content(save_and_load(document, "/in_order/0/id", memory)) == parse_json(text), "the document equals the file");
}

const Workload import_workload{"import", run_import};

}  // namespace
}  // namespace aunar::bench
