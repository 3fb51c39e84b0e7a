// 10,000 writers each set a key. Then one edit, beside a document that one writer filled, and catch-ups of one edit.

#include "measures.hpp"
#include "support/cluster.hpp"

namespace aunar::bench {
namespace {

/// The time for one edit to be made, encoded, decoded and merged.
double edit_seconds(Document& sender, Document& receiver, const std::vector<std::string>& paths) {
  constexpr std::size_t edits = 20;
  std::vector<double> rounds(21);
  std::size_t made = 0;
  const auto edit = [&] {
    for (std::size_t i = 0; i < edits; ++i) {
      receiver.merge(Delta::decode(set(sender, paths[made++ * 7919 % paths.size()], "edited").encode()));
    }
  };
  for (double& round : rounds) round = cpu_seconds(edit) / edits;
  check(content(receiver) == content(sender), "the edits arrived");
  return median(rounds);
}

/// With no protocol: each side sends its version, and is sent what it lacks.
void report_bare_exchange(Document& ahead, Document& behind) {
  double bytes = 0;
  const auto answer = [&](const Document& from, const Document& to) {
    const Bytes asked = to.version().encode();
    Bytes lacking = from.difference(Version::decode(asked)).encode();
    bytes += size_of(asked) + size_of(lacking);
    return lacking;
  };
  const auto catch_up = [&] {
    const Bytes ours = answer(ahead, behind);
    const Bytes theirs = answer(behind, ahead);
    behind.merge(Delta::decode(ours));
    ahead.merge(Delta::decode(theirs));
  };
  report("bare_exchange_seconds", cpu_seconds(catch_up));
  report("bare_exchange_bytes", bytes);
  check(behind.digest() == ahead.digest(), "the replica caught up");
}

/// Two peers that have never met hold `start`, and one of them makes an edit. Every byte of every frame counts, in both
/// directions, from the hellos to the last ack.
void report_catch_up(const std::string& name, const Document& start, bool keeps_log, std::string_view path) {
  test::Cluster peers(2);
  peers.speaks = Protocol::aunar_2;
  for (const std::size_t at : {0, 1}) peers[at].storage.merge("main", start.save(), 0, {});
  peers.set(0, path, 1);
  if (!keeps_log) peers[0].storage.drop_log();
  std::size_t bytes = 0;
  const auto catch_up = [&] {
    peers.connect(0, 1);
    bytes = peers.settle();
  };
  report(name + "_seconds", cpu_seconds(catch_up));
  report(name + "_bytes", static_cast<double>(bytes), at_most(13'000));
  check(peers[0].protocol.status(1).synced() && peers[0].storage.value().digest() == peers[1].storage.value().digest(),
        "the peer caught up");
}

void run_many_writers() {
  const auto paths = numbered("/key", 10'000 * scale());
  Document alone;
  for (const auto& path : paths) set(alone, path, "first");

  std::vector<Bytes> sent(paths.size());
  const auto write = [&] {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      Document writer;
      sent[i] = set(writer, paths[i], "first").encode();
    }
  };
  report("write_seconds", cpu_seconds(write));
  const Memory memory;
  Document crowd;
  const auto merge_all = [&] {
    for (const Bytes& bytes : sent) crowd.merge(Delta::decode(bytes));
    check(crowd.get(paths.front()).size() == 1, "the first writer's key is there");
  };
  report("merge_all_seconds", cpu_seconds(merge_all));
  report("memory_bytes", memory.held());
  Document crowd_peer = save_and_load(crowd, paths.front(), memory);
  check(content(crowd_peer) == content(alone), "each writer's key is there");

  Document alone_peer = Document::load(alone.save());
  const double with_one = edit_seconds(alone, alone_peer, paths);
  const double with_many = edit_seconds(crowd, crowd_peer, paths);
  report("one_writer_edit_seconds", with_one);
  report("edit_seconds", with_many);
  report("edit_many_to_one_ratio", with_many / with_one, at_most(2));

  report_catch_up("catch_up", crowd, true, "/news");
  set(crowd, "/news", 1);
  report_bare_exchange(crowd, crowd_peer);

  // Every writer now has a dot that was removed, and with no log nothing says which one the peer has missed.
  for (const auto& path : paths) set(crowd, path, "second");
  report_catch_up("missed_removal", crowd, false, paths.front());
}

const Workload many_writers_workload{"many-writers", run_many_writers};

}  // namespace
}  // namespace aunar::bench
