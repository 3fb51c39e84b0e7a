// 300 WebSocket clients on 100 documents edit through one server, and then through three, on three NATS nodes.
// With three, each document has one client on each server, so every edit crosses JetStream: the cluster's worst case.

#include <aunar/net/server.hpp>

#include "../net/load.hpp"
#include "bench.hpp"
#include "services.hpp"

namespace aunar::bench {
namespace {

constexpr std::size_t cluster_seconds = 5;
// More than the servers take, so the time that they need gives their rate.
constexpr std::size_t flood_per_second = 50'000;

void measure_cluster(const Services& services, const std::string& name, std::size_t count, const std::string& bucket) {
  check(connect(Store::open(services.new_path()), bucket).wait(std::chrono::minutes(1)), "JetStream answers");
  std::vector<Server> servers;
  std::vector<std::string> urls;
  while (servers.size() < count) {
    urls.push_back(servers.emplace_back(Store::open(services.new_path()), ServerOptions{.peers = {bucket}}).url());
  }
  for (const std::size_t rate : {100UL, 1000UL}) {
    const std::vector<double> delays = Load(urls, {.clients = 300, .edits_per_second = rate}).run(cluster_seconds);
    check(delays.size() == cluster_seconds * rate * 2, "each edit reaches the two other clients of its document");
    const std::string at_rate = name + "_at_" + std::to_string(rate);
    report(at_rate + "_median_delay_seconds", delays[delays.size() / 2]);
    report(at_rate + "_p99_delay_seconds", delays[delays.size() * 99 / 100]);
  }
  Load flood(urls, {.clients = 300, .edits_per_second = flood_per_second});
  report(name + "_edits_per_second", flood_per_second / seconds([&] { std::ignore = flood.run(1); }));
}

void run_cluster() {
  Services services;
  const std::string bucket = services.start_nats(3);
  measure_cluster(services, "one_server", 1, bucket + "1");
  measure_cluster(services, "three_servers", 3, bucket + "3");
}

const Workload cluster_workload{"cluster", run_cluster};

}  // namespace
}  // namespace aunar::bench
