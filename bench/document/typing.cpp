// Replays the recording of real typing that `input()` names, one transaction for each of its own.

#include "measures.hpp"
#include "traces/trace.hpp"

namespace aunar::bench {
namespace {

/// How many steps of one person's typing a keystroke's mean size is taken from.
constexpr std::size_t sampled_steps = 20'000;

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

/// A trace's transactions, laid out as the peers' are: all the edits in one array, and all their text in one string.
class Script {
 public:
  explicit Script(const traces::Trace& trace) {
    for (const traces::Step& step : trace.steps) {
      for (const traces::Patch& patch : step.patches) typed_ += patch.text;
    }
    std::string_view rest = typed_;
    for (const traces::Step& step : trace.steps) {
      for (const traces::Patch& patch : step.patches) {
        edits_.push_back({patch.at, patch.deleted, rest.substr(0, patch.text.size())});
        rest.remove_prefix(patch.text.size());
      }
      starts_.push_back(edits_.size());
    }
  }
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  void type(Transaction& tx, Handle& text, std::size_t step) const {
    for (std::size_t i = starts_[step]; i < starts_[step + 1]; ++i) {
      text.splice(tx, edits_[i].at, edits_[i].deleted, edits_[i].text);
    }
  }

 private:
  struct Splice {
    std::size_t at;
    std::size_t deleted;
    std::string_view text;
  };
  std::string typed_;
  std::vector<Splice> edits_;
  std::vector<std::size_t> starts_{0};
};

/// Times a load up to the end of one keystroke in the middle, which counts any work that reading puts off too.
void load_and_edit(const Document& document) {
  const Bytes saved = document.save();
  const std::size_t length = document.size(traces::text_path);
  Document loaded;
  const auto work = [&] {
    loaded = Document::load(saved);
    loaded.edit([&](Transaction& tx) { tx.splice(traces::text_path, length / 2, 0, "x"); });
  };
  report("load_and_edit_seconds", cpu_seconds(work));
  check(loaded.size(traces::text_path) == length + 1, "the loaded replica took the keystroke");
}

void report_text(const Document& document, const traces::Trace& trace, const Memory& memory) {
  report("memory_bytes", memory.held());
  const Target size = input() == "automerge-paper" ? at_most(65'000 * static_cast<double>(scale())) : Target{};
  const Document loaded = save_and_load(document, traces::text_path, memory, size);
  check(traces::text_of(loaded) == trace.final_text, "the text is the recorded one");
  load_and_edit(document);
}

/// Returns the deltas of the first steps, from a replay that is not timed.
std::vector<Bytes> type_alone(const traces::Trace& trace) {
  const Script script(trace);
  const Memory memory;
  Document document;
  Handle text = document.handle(traces::text_path);
  const auto write = [&] {
    for (std::size_t step = 0; step < trace.steps.size(); ++step) {
      document.edit([&](Transaction& tx) { script.type(tx, text, step); });
    }
  };
  report("write_seconds", cpu_seconds(write));
  report_text(document, trace, memory);

  Document by_path;
  report("write_by_path_seconds", cpu_seconds([&] { by_path = traces::replay(trace); }));
  check(traces::text_of(by_path) == trace.final_text, "typing by path leaves the same text");
  std::vector<Bytes> sent;
  for (Document sender; sent.size() < std::min(sampled_steps, trace.steps.size());) {
    sent.push_back(traces::type(sender, trace.steps[sent.size()]).encode());
  }
  return sent;
}

/// The agents send each other their steps as bytes. Then a new replica merges all of those, which are returned.
std::vector<Bytes> type_together(const traces::Trace& trace) {
  const auto merges = traces::merges_before(trace);
  const Script script(trace);
  std::vector<Document> agents(trace.agents);
  std::vector<Handle> texts(trace.agents, agents.front().handle(traces::text_path));
  std::vector<Bytes> sent;
  const auto write = [&] {
    for (const traces::Step& step : trace.steps) {
      for (const std::size_t earlier : merges[sent.size()]) agents[step.agent].merge(Delta::decode(sent[earlier]));
      const auto type = [&](Transaction& tx) { script.type(tx, texts[step.agent], sent.size()); };
      sent.push_back(agents[step.agent].change(type).encode());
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
