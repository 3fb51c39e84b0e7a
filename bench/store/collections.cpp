// 50,000 assets, a document each: loading them as JSON Lines, listing, finding and following them.

#include <aunar/store/store.hpp>

#include <fstream>

#include "child.hpp"
#include "scratch.hpp"

namespace aunar::bench {
namespace {

constexpr std::size_t assets_per_site = 100;

void write_assets(const std::filesystem::path& file, std::size_t count) {
  std::ofstream lines(file);
  for (std::size_t id = 0; id < count; ++id) {
    lines << Json{{"id", id},
                  {"site", id % (count / assets_per_site)},
                  {"region", std::array{"north", "south", "east", "west"}.at(id % 4)},
                  {"name", "pump " + std::to_string(id)},
                  {"due", id * 7919 % 100'003},
                  {"tags", {"water", "outdoor"}},
                  {"position", {{"lat", 40.0 + (static_cast<double>(id % 977) / 1000)}, {"lon", -3.7}}}}
          << '\n';
  }
}

/// Of edits that move an asset in the order of `/due`, and wait for the disk. The stores take turns, so that both meet
/// the disk in the same moods.
double indexed_commit_ratio(const Store& indexed, const Store& plain, std::size_t count, int& due) {
  std::vector<double> with;
  std::vector<double> without;
  for (std::size_t edit = 0; edit < 101; ++edit) {
    const auto commit_seconds = [&](const Store& store) {
      StoredDocument asset = store.document("asset/" + std::to_string(edit * 7919 % count));
      return seconds([&] { asset.change([&](Transaction& tx) { tx.set("/due", --due); }); });
    };
    with.push_back(commit_seconds(indexed));
    without.push_back(commit_seconds(plain));
  }
  return median(with) / median(without);
}

/// The processor's time for one edit by another connection, which enters a sorted and limited result.
double live_change_seconds(Store& store, std::size_t count, int& due) {
  std::size_t told = 0;
  const Subscription subscription = store.follow_query({.sort = "/due", .limit = 20}, [&](const QueryChange& change) {
    told += change.entered.size() + change.changed.size();
  });
  const Store writer = Store::open(store.path());
  std::vector<double> samples;
  for (std::size_t edit = 0; edit < 101; ++edit) {
    writer.document("asset/" + std::to_string(edit * 7919 % count)).change([&](Transaction& tx) {
      tx.set("/due", --due);
    });
    samples.push_back(cpu_seconds([&] { store.refresh(); }));
  }
  check(told == 20 + samples.size(), "each edited asset is in the result");
  return median(samples);
}

double site_query_seconds(const Store& store, std::size_t runs) {
  std::vector<double> samples;
  samples.reserve(runs);
  for (std::size_t site = 0; site < runs; ++site) {
    samples.push_back(seconds([&] {
      check(store.find({{{"/site", site}}, {.prefix = "asset/"}}).size() == assets_per_site, "a site's are found");
    }));
  }
  return median(samples);
}

void run_collections() {
  const Scratch scratch;
  const std::size_t count = 50'000 * scale();
  const std::string lines = scratch.path / "assets.jsonl";
  const auto command = [&](const std::string& verb, const Store& store, const std::string& rest = "") {
    return std::string(aunar_program) + " " + verb + " '" + store.path().string() + "' " + rest;
  };
  const auto import = [&](const Store& store) {
    return Child(command("import", store, lines + " --lines --name 'asset/{/id}'")).finish();
  };
  constexpr std::size_t few = 1000;
  Store small = Store::open(scratch.path / "small.db");
  write_assets(lines, few);
  import(small);

  Store store = Store::open(scratch.path / "large.db");
  write_assets(lines, count);
  double peak = 0;
  report("import_lines_per_second", static_cast<double>(count) / seconds([&] { peak = import(store); }),
         at_least(10'000));
  report("import_peak_bytes", peak, at_most(32e6));
  report("export_seconds", seconds([&] { peak = Child(command("export", store)).finish(); }));
  report("export_peak_bytes", peak);
  report("ls_seconds", command_seconds(3, [&](std::size_t) { return command("ls", store); }));
  const auto get_seconds = [&](const Store& from) {
    return command_seconds(21, [&](std::size_t) { return command("get", from, "--doc asset/7"); });
  };
  report("get_to_small_store_ratio", get_seconds(store) / get_seconds(small), at_most(flat_time));
  check(store.list().size() == count, "every asset is listed");

  int due = 0;
  report("scan_for_100_seconds", site_query_seconds(store, 1));
  copy_file(store.path(), scratch.path / "plain.db");
  const Store plain = Store::open(scratch.path / "plain.db");
  report("index_seconds", seconds([&] { store.index("site", {{"/site", "/due"}, "asset/"}); }));
  report("indexed_query_for_100_seconds", site_query_seconds(store, 21), at_most(0.020));
  report("indexed_to_plain_commit_ratio", indexed_commit_ratio(store, plain, count, due), at_most(1.5));

  const double in_small = live_change_seconds(small, few, due);
  const double in_large = live_change_seconds(store, count, due);
  report("live_query_change_seconds", in_large);
  report("live_query_to_small_store_ratio", in_large / in_small, at_most(flat_time));
}

const Workload collections_workload{"collections", run_collections};

}  // namespace
}  // namespace aunar::bench
