// What a store keeps in memory: an open document with background commit, and documents that are used in turn.

#include <aunar/store/store.hpp>

#include "catalogue.hpp"
#include "documents.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

double held_while_editing(const std::filesystem::path& file, Commit commit) {
  const Memory memory;
  Store store = Store::open(file, {.commit = commit});
  StoredDocument document = store.document();
  constexpr int last_edit = 100;
  for (int edit = 1; edit <= last_edit; ++edit) {
    document.change([&](Transaction& tx) { tx.set("/edit", edit); });
    if (edit % 10 == 0) store.flush();
  }
  const double held = memory.held();
  check(Store::open(file).document().to_json("/edit", OnConflict::fail) == last_edit, "the file has the last edit");
  return held;
}

void measure_background_commit(const std::filesystem::path& file) {
  const Json json = parse_json(catalogue(5'000'000 * scale()));
  Store::open(file).document().change([&](Transaction& tx) { tx.import_json("", json); });
  const double plain = held_while_editing(file, Commit::on_return);
  report("open_document_bytes", plain);
  report("background_to_plain_memory_ratio", held_while_editing(file, Commit::background) / plain, at_most(1.1));
}

/// The time of one read, in a store whose documents are read in turn.
double read_in_turn_seconds(const std::filesystem::path& file, std::size_t documents, const Json& json) {
  constexpr std::size_t passes = 20;
  const auto names = numbered("note", documents);
  Store store = Store::open(file.string() + std::to_string(documents));
  store.batch([&] {
    for (const auto& name : names) store.document(name).change([&](Transaction& tx) { tx.import_json("", json); });
  });
  const auto pass = [&] {
    for (const auto& name : names) {
      check(store.document(name).to_json("/in_order/0/id", OnConflict::fail) == json["in_order"][0]["id"],
            "each is read");
    }
  };
  std::vector<double> times(passes);
  std::ranges::generate(times, [&] { return cpu_seconds(pass); });
  return median(times) / static_cast<double>(documents);
}

void measure_cycle(const std::filesystem::path& file, const std::string& name, std::size_t json_bytes, Target target) {
  const Json json = parse_json(catalogue(json_bytes));
  const double few = read_in_turn_seconds(file / name, 250, json);
  report(name + "/read_among_250_seconds", few);
  report(name + "/260_to_250_ratio", read_in_turn_seconds(file / name, 260, json) / few, target);
}

void run_store_memory() {
  const Scratch scratch;
  measure_background_commit(scratch.path / "store.db");
  measure_cycle(scratch.path, "cycle_that_fits", 10'000, at_most(1.5));
  // These are past the cache's bytes, so some must be loaded.
  measure_cycle(scratch.path, "cycle_too_large", 100'000, {});
}

const Workload store_memory_workload{"store-memory", run_store_memory};

}  // namespace
}  // namespace aunar::bench
