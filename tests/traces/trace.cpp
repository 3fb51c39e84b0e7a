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

Document replay_concurrent(const Trace& trace, FunctionRef<void(const Delta&)> made) {
  const auto merges = merges_before(trace);
  std::vector<Document> agents(trace.agents);
  std::vector<Delta> deltas;
  for (const Step& step : trace.steps) {
    for (const std::size_t earlier : merges[deltas.size()]) agents[step.agent].merge(deltas[earlier]);
    deltas.push_back(type(agents[step.agent], step));
    if (made) made(deltas.back());
  }
  for (const Delta& delta : deltas) agents.front().merge(delta);
  return std::move(agents.front());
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

Delta type(Document& document, const Step& step) {
  return document.change([&](Transaction& tx) {
    for (const Patch& patch : step.patches) tx.splice(text_path, patch.at, patch.deleted, patch.text);
  });
}

std::vector<std::vector<std::size_t>> merges_before(const Trace& trace) {
  std::vector<std::vector<bool>> has_step(trace.agents, std::vector<bool>(trace.steps.size()));
  std::vector<std::vector<std::size_t>> merges;
  for (const Step& step : trace.steps) {
    std::vector<bool>& has = has_step.at(step.agent);
    has[merges.size()] = true;
    std::vector<std::size_t>& missing = merges.emplace_back();
    for (std::vector<std::size_t> wanted = step.parents; !wanted.empty();) {
      const std::size_t earlier = wanted.back();
      wanted.pop_back();
      if (has[earlier]) continue;
      has[earlier] = true;
      missing.push_back(earlier);
      wanted.insert(wanted.end(), trace.steps[earlier].parents.begin(), trace.steps[earlier].parents.end());
    }
    std::ranges::sort(missing);
  }
  return merges;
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
