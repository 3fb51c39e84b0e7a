// 100,000 keys, 30% of them overwritten. Two replicas part and make 100 changes each. Every byte of every frame counts,
// in both directions, from the hellos to the last ack.

#include <aunar/sim/random.hpp>

#include "bench.hpp"
#include "support/cluster.hpp"

#include <numeric>

namespace aunar::bench {
namespace {

void run_catch_up() {
  const std::size_t keys = 100'000 * scale();
  sim::Random random(1);
  const auto path = [](std::size_t key) { return "/key" + std::to_string(key); };
  const auto value = [&] { return "value" + std::to_string(random.below(1'000'000)); };
  std::vector<std::size_t> order(keys);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);

  std::vector<std::pair<std::string, std::string>> history;
  history.reserve(keys + keys * 3 / 10);
  for (std::size_t key = 0; key < keys; ++key) history.emplace_back(path(key), value());
  for (std::size_t turn = 0; turn < keys * 3 / 10; ++turn) history.emplace_back(path(order[turn]), value());

  test::Cluster peers(2);
  const auto write = [&] {
    for (const auto& [at, text] : history) peers.set(0, at, text);
  };
  report("write_seconds", cpu_seconds(write));
  const auto meet = [&] {
    peers.connect(0, 1);
    const std::size_t bytes = peers.settle();
    check(peers[0].protocol.status(1).synced(), "the sync finishes");
    check(peers[0].storage.value().digest() == peers[1].storage.value().digest(), "the replicas agree");
    peers.disconnect(0, 1);
    peers.settle();
    return static_cast<double>(bytes);
  };
  const auto part = [&] {
    for (std::size_t turn = 0; turn < 200; ++turn) {
      const std::size_t key = random.below(keys);
      peers.set(turn % 2, path(key), value());
    }
  };

  report("first_sync_bytes", meet());
  report("nothing_to_do_bytes", meet(), at_most(300));
  part();
  report("with_log_bytes", meet(), at_most(3800));
  part();
  for (const std::size_t at : {0, 1}) peers[at].storage = MemoryStorage<>(peers[at].storage);  // The acks are lost.
  report("with_log_by_version_bytes", meet(), at_most(3800));
  part();
  for (const std::size_t at : {0, 1}) peers[at].storage.drop_log();
  report("without_log_bytes", meet(), at_most(35'000 * static_cast<double>(scale())));
}

const Workload catch_up{"catch-up", run_catch_up};

}  // namespace
}  // namespace aunar::bench
