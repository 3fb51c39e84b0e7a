// 100,000 deltas arrive last first: to new keys, to one key, to a list and to a text.

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void merge_reversed(const std::string& name, FunctionRef<void(Transaction&, std::size_t)> edit) {
  at_two_sizes(100'000 * scale(), [&](std::size_t count, TimeStep time) {
    Document sender;
    std::vector<Delta> deltas;
    while (deltas.size() < count) deltas.push_back(sender.change([&](Transaction& tx) { edit(tx, deltas.size()); }));
    std::ranges::reverse(deltas);
    Document receiver;
    time(name + "/merge", [&] {
      for (const Delta& delta : deltas) receiver.merge(delta);
    });
    check(content(receiver) == content(sender), "the order made no difference");
    Delta group;
    time(name + "/join", [&] {
      for (const Delta& delta : deltas) group.join(delta);
    });
    check(group == sender.state(), "the deltas join to the state");
  });
}

void run_reversed() {
  merge_reversed("keys", [](Transaction& tx, std::size_t i) { tx.set("/key" + std::to_string(i), i); });
  merge_reversed("one_key", [](Transaction& tx, std::size_t i) { tx.set("/key", i); });
  merge_reversed("list", [](Transaction& tx, std::size_t i) { tx.insert("/list/-", i); });
  merge_reversed("text", [](Transaction& tx, std::size_t i) { tx.splice("/text", i, 0, "x"); });
}

const Workload reversed_workload{"reversed", run_reversed};

}  // namespace
}  // namespace aunar::bench
