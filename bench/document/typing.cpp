// Replays recordings of real typing, one transaction for each of their own. Then times a keystroke as a text grows.

#include "measures.hpp"
#include "traces/trace.hpp"

#include <ext/rope>

#include <random>

namespace aunar::bench {
namespace {

/// Returns the time of the trace's edits, which for a concurrent trace includes the agents' merges.
double run_trace(const std::string& name, const traces::Trace& trace) {
  const double before = heap_bytes();
  Document document;
  const double time = seconds([&] { document = traces::replay(trace); });
  report(name + "/write_seconds", time);
  report(name + "/memory_bytes", heap_bytes() - before);
  const Target size = name == "automerge-paper" ? at_most(65'000) : Target{};
  const Document loaded = save_and_load(document, traces::text_path, size, name + "/");
  check(traces::text_of(loaded) == trace.final_text, "the text is the recorded one");

  std::vector<Bytes> sent;
  (void)traces::replay(trace, [&](const Delta& delta) { sent.push_back(delta.encode()); });
  Document reader;
  const auto merge = [&] {
    for (const Bytes& bytes : sent) reader.merge(Delta::decode(bytes));
  };
  report(name + "/merge_seconds", seconds(merge));
  check(traces::text_of(reader) == trace.final_text, "a replica that merged each step has the recorded text");

  double keystrokes = 0;
  double bytes = 0;
  for (std::size_t step = 0; step < sent.size(); ++step) {
    const auto& patches = trace.steps[step].patches;
    if (patches.size() != 1 || patches[0].deleted + patches[0].text.size() != 1) continue;
    ++keystrokes;
    bytes += size_of(sent[step]);
  }
  report(name + "/mean_keystroke_bytes", bytes / keystrokes, at_most(32));
  return time;
}

/// Grows a text to 10 MB, a word at a time, each at `position(its size)`. At each power of ten, times single
/// keystrokes that are placed in the same way.
void run_growth(const std::string& name, FunctionRef<std::size_t(std::size_t)> position) {
  constexpr std::size_t rounds = 21;
  constexpr std::size_t keystrokes = 100;
  constexpr std::string_view letters = "the quick brown fox jumps over the lazy dog";
  Document document;
  std::size_t size = 0;
  std::vector<std::pair<std::size_t, std::string_view>> typed;
  typed.reserve(1'100'000);
  const auto type = [&](std::size_t length) {
    const auto& edit = typed.emplace_back(position(size), letters.substr(typed.size() % 31, length));
    document.change([&](Transaction& tx) { tx.splice(traces::text_path, edit.first, 0, edit.second); });
    size += length;
  };
  const auto type_keystrokes = [&] {
    for (std::size_t i = 0; i < keystrokes; ++i) type(1);
  };

  std::vector<double> times;
  for (std::size_t goal = 10'000; goal <= 10'000'000; goal *= 10) {
    while (size < goal) type(10);
    std::vector<double> samples(rounds);
    for (double& sample : samples) sample = seconds(type_keystrokes) / keystrokes;
    times.push_back(median(samples));
    report(name + "/keystroke_at_" + std::to_string(goal / 1000) + "kb_seconds", times.back());
  }
  report(name + "/keystroke_10mb_to_10kb_ratio", times.back() / times.front(), at_most(flat_time));

  __gnu_cxx::crope expected;
  for (const auto& [at, text] : typed) expected.insert(at, text.data(), text.size());
  check(traces::text_of(document) == expected.c_str(), "the text is what was typed");
}

void run_typing() {
  std::mt19937_64 random(traces::names.size());
  run_growth("forwards", [](std::size_t size) { return size; });
  run_growth("backwards", [](std::size_t) { return std::size_t{0}; });
  run_growth("random", [&](std::size_t size) { return random() % (size + 1); });

  double total = 0;
  for (const char* name : traces::names) {
    const auto trace = traces::read(name);
    if (!trace) skip(traces::absent);
    total += run_trace(name, *trace);
  }
  report("write_seconds", total);
}

const Workload typing_workload{"typing", run_typing};

}  // namespace
}  // namespace aunar::bench
