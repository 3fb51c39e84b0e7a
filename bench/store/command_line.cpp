// `aunar get` and `aunar set` of one key, on a small store and on a 20 MB document, beside `aunar --version`.

#include <aunar/store/store.hpp>

#include "bench.hpp"
#include "catalogue.hpp"
#include "child.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

/// The times of `get` and of `set`, on a store whose document has this much JSON.
std::pair<double, double> get_and_set_seconds(std::size_t json_bytes, std::size_t runs, bool in_a_list) {
  const Scratch scratch;
  const std::string file = scratch.path / "store.db";
  const Json json = parse_json(catalogue(json_bytes));
  const std::string path = (in_a_list ? "/in_order/0" : "/by_name/" + json["by_name"].begin().key()) + "/name";
  Store::open(file).document().change([&](Transaction& tx) { tx.import_json("", json); });
  const std::string place = file + " " + path;
  const auto name = [](std::size_t run) { return "name" + std::to_string(run); };
  const double get = command_seconds(runs, [&](std::size_t) { return aunar_program + (" get " + place); });
  const double set =
      command_seconds(runs, [&](std::size_t run) { return aunar_program + (" set " + place + " " + name(run)); });
  check(Store::open(file).document().to_json(path, OnConflict::fail) == name(runs - 1), "the store has the last write");
  return {get, set};
}

void run_command_line() {
  const double start_up = start_up_seconds();
  report("start_up_seconds", start_up);
  const auto small = get_and_set_seconds(2000, 21, true);
  report("small/get_seconds", small.first, at_most(start_up + 0.02));
  report("small/set_seconds", small.second, at_most(start_up + 0.02));
  const auto large = get_and_set_seconds(20'000'000 * scale(), 3, true);
  report("large/get_seconds", large.first, at_most(0.5 * static_cast<double>(scale())));
  report("large/set_seconds", large.second, at_most(0.5 * static_cast<double>(scale())));
  // A path through a list reads all of that list. One through maps reads a few shards, whatever the document's size.
  const auto in_maps = get_and_set_seconds(20'000'000 * scale(), 11, false);
  report("large/get_in_maps_seconds", in_maps.first, at_most(start_up + 0.04));
  report("large/set_in_maps_seconds", in_maps.second, at_most(start_up + 0.04));
}

const Workload command_line_workload{"command-line", run_command_line};

}  // namespace
}  // namespace aunar::bench
