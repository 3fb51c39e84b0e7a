// The command line on the file of real JSON: each command's processor time and peak memory, as the kernel has them.

#include <aunar/document/json.hpp>

#include "bench.hpp"
#include "child.hpp"
#include "real_json.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

void run_large_file() {
  const Scratch scratch;
  const std::string file = real_json_file();
  const auto size = static_cast<double>(std::filesystem::file_size(file));
  const auto measure = [&](const std::string& name, const std::string& words, const std::string& output, Target peak) {
    Child child(aunar_program + (" " + words), scratch.path / output);
    const double resident = child.finish();
    report(name + "/cpu_seconds", child.cpu_seconds());
    report(name + "/peak_memory_bytes", resident);
    report(name + "/peak_to_file_ratio", resident / size, peak);
  };

  const std::string store = scratch.path / "imported.db";
  const std::string from_template = scratch.path / "template.db";
  const std::string place = store + " " + std::string(real_json_probe);
  Child(aunar_program + (" init " + store)).finish();
  measure("import", "import " + store + " '" + file + "'", "said", peak_to_file);
  report("store_bytes", static_cast<double>(std::filesystem::file_size(store)));
  measure("import_again", "import " + store + " '" + file + "'", "said", peak_to_file);
  measure("init_from", "init " + from_template + " --from '" + file + "'", "said", peak_to_file);
  measure("get_all", "get " + store, "all", {});
  measure("set_one", "set " + place + " Phoenix", "said", {});
  measure("get_one", "get " + place, "one", {});

  // A child's peak starts at its parent's, so this process reads nothing until now.
  Child(aunar_program + (" get " + from_template), scratch.path / "template").finish();
  check(parse_json(content_of(scratch.path / "all")) == parse_json(content_of(file)), "the store equals the file");
  check(content_of(scratch.path / "template") == content_of(scratch.path / "all"), "so does the template's");
  check(content_of(scratch.path / "one").find("Phoenix") != std::string::npos, "the one value was written and read");
}

const Workload large_file_workload{"large-file", run_large_file};

}  // namespace
}  // namespace aunar::bench
