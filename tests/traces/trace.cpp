#include "traces/trace.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace aunar::traces {
namespace {

std::optional<std::string> read_gzip(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = gzfread(block.data(), 1, block.size(), file.get())) text.append(block.data(), size);
  return text;
}

Delta type(Document& document, const Step& step) {
  return document.change([&](Transaction& tx) {
    for (const Patch& patch : step.patches) tx.splice(text_path, patch.at, patch.deleted, patch.text);
  });
}

/// One of several people who type at once.
struct Agent {
  Document document;
  std::vector<bool> has_step;

  /// Merges the steps in `wanted` and their ancestors, oldest first.
  void catch_up(const Trace& trace, const std::vector<Delta>& deltas, std::vector<std::size_t> wanted) {
    std::vector<std::size_t> missing;
    while (!wanted.empty()) {
      const std::size_t step = wanted.back();
      wanted.pop_back();
      if (has_step[step]) continue;
      has_step[step] = true;
      missing.push_back(step);
      wanted.insert(wanted.end(), trace.steps[step].parents.begin(), trace.steps[step].parents.end());
    }
    std::ranges::sort(missing);
    for (const std::size_t step : missing) document.merge(deltas[step]);
  }
};

Document replay_concurrent(const Trace& trace, FunctionRef<void(const Delta&)> made) {
  std::vector<Agent> agents(trace.agents, {Document(), std::vector<bool>(trace.steps.size())});
  std::vector<Delta> deltas;
  for (const Step& step : trace.steps) {
    Agent& agent = agents.at(step.agent);
    agent.catch_up(trace, deltas, step.parents);
    agent.has_step[deltas.size()] = true;
    deltas.push_back(type(agent.document, step));
    if (made) made(deltas.back());
  }
  Agent& first = agents.front();
  for (std::size_t step = 0; step < deltas.size(); ++step) {
    if (!first.has_step[step]) first.document.merge(deltas[step]);
  }
  return std::move(first.document);
}

}  // namespace

std::optional<Trace> read(std::string_view name) {
  const char* data = std::getenv("AUNAR_TEST_DATA");  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  const auto text =
      read_gzip(std::string(data ? data : AUNAR_DEFAULT_DATA) + "/traces/" + std::string(name) + ".json.gz");
  if (!text) return std::nullopt;
  const Json json = parse_json(*text);
  Trace trace{.final_text = json.at("endContent")};
  for (const Json& transaction : json.at("txns")) {
    Step& step = trace.steps.emplace_back();
    for (const Json& patch : transaction.at("patches")) step.patches.push_back({patch.at(0), patch.at(1), patch.at(2)});
    if (!transaction.contains("agent")) continue;
    transaction.at("agent").get_to(step.agent);
    transaction.at("parents").get_to(step.parents);
    trace.agents = std::max(trace.agents, step.agent + 1);
  }
  return trace;
}

Document replay(const Trace& trace, FunctionRef<void(const Delta&)> made) {
  if (trace.agents > 1) return replay_concurrent(trace, made);
  Document document;
  for (const Step& step : trace.steps) {
    const Delta delta = type(document, step);
    if (made) made(delta);
  }
  return document;
}

std::string text_of(const Document& document) { return document.to_json(text_path, OnConflict::fail); }

}  // namespace aunar::traces
