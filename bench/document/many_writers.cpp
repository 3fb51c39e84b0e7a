// 10,000 writers each set a key. Then one edit and one catch-up, beside a document that one writer filled.

#include "measures.hpp"

namespace aunar::bench {
namespace {

/// The time for one edit to be made, encoded, decoded and merged.
double edit_seconds(Document& sender, Document& receiver, const std::vector<std::string>& paths) {
  constexpr std::size_t edits = 100;
  std::vector<double> rounds;
  for (std::size_t first = 0; first < paths.size(); first += edits) {
    const auto edit = [&] {
      for (std::size_t i = first; i < first + edits; ++i) {
        receiver.merge(Delta::decode(set(sender, paths[i * 7919 % paths.size()], "edited").encode()));
      }
    };
    rounds.push_back(seconds(edit) / edits);
  }
  check(content(receiver) == content(sender), "the edits arrived");
  return median(rounds);
}

void report_catch_up(Document ahead) {
  Document behind = ahead;
  set(ahead, "/news", 1);
  Bytes asked;
  Bytes answer;
  const auto catch_up = [&] {
    asked = behind.version().encode();
    answer = ahead.difference(Version::decode(asked)).encode();
    behind.merge(Delta::decode(answer));
  };
  report("catch_up_seconds", seconds(catch_up));
  report("catch_up_version_bytes", size_of(asked));
  report("catch_up_answer_bytes", size_of(answer));
  check(behind.digest() == ahead.digest(), "the replica caught up");
}

void run_many_writers() {
  constexpr std::size_t writers = 10'000;
  const auto paths = key_paths(writers);
  Document alone;
  Document crowd;
  std::vector<Delta> deltas;
  for (const auto& path : paths) {
    set(alone, path, "first");
    Document writer;
    deltas.push_back(set(writer, path, "first"));
  }
  const auto merge_all = [&] {
    for (const Delta& delta : deltas) crowd.merge(delta);
  };
  report("merge_all_seconds", seconds(merge_all));
  check(content(crowd) == content(alone), "each writer's key is there");
  Document crowd_peer = save_and_load(crowd, paths.front());
  Document alone_peer = Document::load(alone.save());
  report_catch_up(crowd);

  const double with_one = edit_seconds(alone, alone_peer, paths);
  const double with_many = edit_seconds(crowd, crowd_peer, paths);
  report("one_writer_edit_seconds", with_one);
  report("edit_seconds", with_many);
  report("edit_many_to_one_ratio", with_many / with_one, at_most(2));
}

const Workload many_writers_workload{"many-writers", run_many_writers};

}  // namespace
}  // namespace aunar::bench
