// 100,000 conflicts: two replicas write to the same keys apart. Then one key with 10,000 sides, from as many writers.

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void conflict_on_each_key(std::size_t keys, TimeStep time) {
  const auto paths = numbered("/key", keys);
  Document ours;
  Document theirs;
  for (const auto& path : paths) {
    set(ours, path, "ours");
    set(theirs, path, "theirs");
  }
  time("merge", [&] { ours.merge(theirs.state()); });
  time("save_and_load", [&] { ours = Document::load(ours.save()); });
  time("list", [&] { check(ours.conflicts().size() == keys, "each key has a conflict"); });
  time("list_each", [&] {
    for (const auto& path : paths) check(ours.conflicts(path).size() == 1, "a key has one conflict");
  });
  time("write", [&] {
    for (const auto& path : paths) ours.change([&](Transaction& tx) { tx.keep(path, 0); });
  });
  check(ours.conflicts().empty() && content(ours).size() == keys, "each conflict is settled");
}

void conflict_on_one_key(std::size_t sides, bool lists, TimeStep time) {
  const std::string name = lists ? "one_key_lists/" : "one_key/";
  std::vector<Delta> deltas;
  while (deltas.size() < sides) {
    Document writer;
    deltas.push_back(set(writer, "/key", lists ? Json::array({deltas.size()}) : Json(deltas.size())));
  }
  Document document;
  time(name + "merge", [&] {
    for (const Delta& delta : deltas) document.merge(delta);
  });
  time(name + "save_and_load", [&] { document = Document::load(document.save()); });
  time(name + "read", [&] { check(document.get("/key").size() == sides, "every side shows"); });
  time(name + "write", [&] { set(document, "/key", "settled"); });
  check(content(document).at("key") == "settled", "the conflict is settled");
}

void run_conflicts() {
  at_two_sizes(100'000 * scale(), conflict_on_each_key);
  for (const bool lists : {false, true}) {
    at_two_sizes(10'000 * scale(), [&](std::size_t sides, TimeStep time) { conflict_on_one_key(sides, lists, time); });
  }
}

const Workload conflicts_workload{"conflicts", run_conflicts};

}  // namespace
}  // namespace aunar::bench
