// 10,000 writers each set a key, add to one counter and append to one list. Then one of them makes as many edits.

#include "documents.hpp"
#include "growth.hpp"

namespace aunar::bench {
namespace {

void gather(std::size_t writers, TimeStep time) {
  const auto paths = numbered("/keys/key", writers);
  Document document;
  const Delta start = set(document, "/list", Json::array());
  std::vector<Bytes> sent;
  for (const auto& path : paths) {
    Document writer;
    writer.merge(start);
    const Delta delta = writer.change([&](Transaction& tx) {
      tx.set(path, 1);
      tx.increment("/count");
      tx.insert("/list/-", path);
    });
    sent.push_back(delta.encode());
  }
  time("merge", [&] {
    for (const Bytes& bytes : sent) document.merge(Delta::decode(bytes));
  });
  Document behind;
  time("save_and_load", [&] { behind = Document::load(document.save()); });
  time("write", [&] {
    for (const auto& path : paths) set(document, path, 2);
  });
  time("catch_up", [&] { behind.merge(document.difference(Version::decode(behind.version().encode()))); });
  Json all;
  time("read_all", [&] { all = content(behind); });
  check(all.at("count") == writers && all.at("list").size() == writers, "each writer is counted and listed");
  check(all == content(document), "the replica caught up");
}

void run_crowd() { at_two_sizes(10'000 * scale(), gather); }

const Workload crowd_workload{"crowd", run_crowd};

}  // namespace
}  // namespace aunar::bench
