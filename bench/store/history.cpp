// Types a paper into a store that keeps history and into one that does not, with an entry for each keystroke: 2,000
// that each wait for the disk, and the rest in batches of 1,000. Then it opens past states.

#include <aunar/store/store.hpp>

#include "bench.hpp"
#include "scratch.hpp"
#include "traces/trace.hpp"

namespace aunar::bench {
namespace {

constexpr std::size_t durable_keystrokes = 2000;
constexpr std::size_t keystrokes_in_a_batch = 1000;
constexpr std::size_t states_opened = 40;

void run_history() {
  const auto trace = traces::read("automerge-paper");
  if (!trace) skip(traces::absent);
  const std::size_t steps = trace->steps.size() * scale();
  const auto step = [&](std::size_t i) -> const traces::Step& { return trace->steps[i % trace->steps.size()]; };
  const Scratch scratch;
  std::array stores{Store::open(scratch.path / "none"), Store::open(scratch.path / "kept")};
  stores[1].keep_history("forever");

  // The two take turns, so that both meet the same disk.
  const auto time_both = [&](std::size_t first, std::size_t last, std::size_t together) {
    std::array<double, 2> times{};
    for (; first < last; first += together) {
      for (std::size_t side = 0; side < 2; ++side) {
        StoredDocument document = stores.at(side).document();
        const auto type = [&] {
          for (std::size_t i = first; i < std::min(last, first + together); ++i) {
            document.change([&](Transaction& tx) {
              for (const traces::Patch& patch : step(i).patches)
                tx.splice(traces::text_path, patch.at, patch.deleted, patch.text);
            });
          }
        };
        times.at(side) += seconds([&] { stores.at(side).batch(type); });
      }
    }
    return times[1] / times[0];
  };
  report("durable_to_none_ratio", time_both(0, durable_keystrokes, 1), at_most(2));
  report("batched_to_none_ratio", time_both(durable_keystrokes, steps, keystrokes_in_a_batch), at_most(2));
  const auto file_bytes = [&](std::size_t side) { return static_cast<double>(stores.at(side).info().file_bytes); };
  report("added_file_bytes", file_bytes(1) - file_bytes(0), at_most(1e6 * static_cast<double>(scale())));

  const History history = Store::open(scratch.path / "kept").document().history();
  std::string text;
  double slowest = 0;
  for (std::size_t i = 0; i < steps; ++i) {
    for (const traces::Patch& patch : step(i).patches) text.replace(patch.at, patch.deleted, patch.text);
    if ((i + 1) % (steps / states_opened) != 0) continue;
    Json read;
    slowest =
        std::max(slowest, cpu_seconds([&] { read = history.at(i + 1).to_json(traces::text_path, OnConflict::fail); }));
    check(read == text, "each past state has the text that had been typed");
  }
  report("slowest_open_seconds", slowest, at_most(0.1));
  report("latest_20_entries_seconds",
         cpu_seconds([&] { check(history.log("", 20).front().id == steps, "the log is whole"); }));
}

const Workload history_workload{"history", run_history};

}  // namespace
}  // namespace aunar::bench
