// A context with 100,000 gaps: a replica gets every other delta, edits and is saved like that, and then gets the rest.

#include <aunar/sim/random.hpp>

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void leave_gaps(std::size_t gaps, TimeStep time) {
  const auto paths = numbered("/key", 2 * gaps);
  Document sender;
  std::vector<Delta> early;
  std::vector<Delta> late;
  for (std::size_t key = 0; key < paths.size(); ++key)
    (key % 2 == 0 ? early : late).push_back(set(sender, paths[key], key));
  sim::Random random(1);
  random.shuffle(early);
  random.shuffle(late);

  Document receiver;
  time("merge", [&] {
    for (const Delta& delta : early) receiver.merge(delta);
  });
  time("write", [&] {
    for (std::size_t edit = 0; edit < gaps; ++edit) set(receiver, "/own", edit);
  });
  Document loaded;
  time("save_and_load", [&] { loaded = Document::load(receiver.save()); });
  time("catch_up", [&] { loaded.merge(sender.difference(Version::decode(loaded.version().encode()))); });
  time("fill_gaps", [&] {
    for (const Delta& delta : late) receiver.merge(delta);
  });
  check(content(receiver).size() == paths.size() + 1, "every key is there");
  check(loaded.digest() == receiver.digest(), "both ways of filling the gaps agree");
}

void run_gaps() { at_two_sizes(100'000 * scale(), leave_gaps); }

const Workload gaps_workload{"gaps", run_gaps};

}  // namespace
}  // namespace aunar::bench
