// Replays the recording of real typing that `input()` names, one transaction for each of its own.

#include "measures.hpp"
#include "traces/trace.hpp"

namespace aunar::bench {
namespace {

/// The trace `scale()` times over. Each round types its text in front of the last one's.
traces::Trace repeated(const traces::Trace& once) {
  traces::Trace all = once;
  for (std::size_t round = 1; round < scale(); ++round) {
    const std::size_t first = all.steps.size();
    for (const traces::Step& step : once.steps) {
      for (std::size_t& parent : all.steps.emplace_back(step).parents) parent += first;
    }
    all.steps[first].parents.push_back(first - 1);
    all.final_text += once.final_text;
  }
  return all;
}

void report_text(const Document& document, const traces::Trace& trace, const Memory& memory) {
  report("memory_bytes", memory.held());
  const Target size = input() == "automerge-paper" ? at_most(65'000 * static_cast<double>(scale())) : Target{};
  const Document loaded = save_and_load(document, traces::text_path, memory, size);
  check(traces::text_of(loaded) == trace.final_text, "the text is the recorded one");
}

/// Returns each step's delta, from a second replay that is not timed.
std::vector<Bytes> type_alone(const traces::Trace& trace) {
  const Memory memory;
  Document document;
  report("write_seconds", cpu_seconds([&] { document = traces::replay(trace); }));
  report_text(document, trace, memory);
  std::vector<Bytes> sent;
  (void)traces::replay(trace, [&](const Delta& delta) { sent.push_back(delta.encode()); });
  return sent;
}

/// The agents send each other their steps as bytes. Then a new replica merges all of those, which are returned.
std::vector<Bytes> type_together(const traces::Trace& trace) {
  const auto merges = traces::merges_before(trace);
  std::vector<Document> agents(trace.agents);
  std::vector<Bytes> sent;
  const auto write = [&] {
    for (const traces::Step& step : trace.steps) {
      for (const std::size_t earlier : merges[sent.size()]) agents[step.agent].merge(Delta::decode(sent[earlier]));
      sent.push_back(traces::type(agents[step.agent], step).encode());
    }
  };
  report("write_seconds", cpu_seconds(write));

  const Memory memory;
  Document reader;
  const auto merge = [&] {
    for (const Bytes& bytes : sent) reader.merge(Delta::decode(bytes));
    check(!traces::text_of(reader).empty(), "the text arrived");
  };
  report("merge_seconds", cpu_seconds(merge));
  report_text(reader, trace, memory);
  return sent;
}

void run_typing() {
  check(!input().empty(), "a trace is named after the scale");
  const auto once = traces::read(input());
  if (!once) skip(traces::absent);
  const traces::Trace trace = repeated(*once);
  const std::vector<Bytes> sent = trace.agents == 1 ? type_alone(trace) : type_together(trace);

  double keystrokes = 0;
  double bytes = 0;
  for (std::size_t step = 0; step < sent.size(); ++step) {
    const auto& patches = trace.steps[step].patches;
    if (patches.size() != 1 || patches[0].deleted + patches[0].text.size() != 1) continue;
    ++keystrokes;
    bytes += size_of(sent[step]);
  }
  report("mean_keystroke_bytes", bytes / keystrokes, at_most(32));
}

const Workload typing_workload{"typing", run_typing};

}  // namespace
}  // namespace aunar::bench
