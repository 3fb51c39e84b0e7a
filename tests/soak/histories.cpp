// Plays histories of the document through one of the sync protocols, for tests/soak/simulation.

#include "mailbox/simulation/mailbox_history.hpp"
#include "sync/peer_simulation.hpp"

#include <iostream>

int main(int count, char** values) {
  const std::vector<std::string> arguments(values + 1, values + count);
  if (arguments.size() != 5 || (arguments[0] != "peer" && arguments[0] != "mailbox")) {
    std::cerr << "usage: histories peer|mailbox REPLICAS EVENTS FIRST_SEED RUNS\n";
    return 2;
  }
  const std::size_t replicas = std::stoul(arguments[1]), events = std::stoul(arguments[2]);
  const std::uint64_t seed = std::stoull(arguments[3]), runs = std::stoull(arguments[4]);
  const std::string failure =
      arguments[0] == "peer" ? aunar::test::simulate_peers<aunar::test::DocumentSubject>(seed, runs, replicas, events)
                             : aunar::sim::detail::find_mailbox_failure(seed, runs, replicas, events).value_or("");
  if (failure.empty()) return 0;
  std::cerr << "histories " << arguments[0] << " " << replicas << " " << events << ": " << failure;
  return 1;
}
