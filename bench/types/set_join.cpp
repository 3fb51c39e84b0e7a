// A one-element delta joined into an observed-remove set of a thousand strings, and of a million. The elements are
// random, so that each join lands somewhere else, and each round adds and then removes, so that the size stays.

#include <aunar/sim/random.hpp>
#include <aunar/types/sets.hpp>

#include <string>

#include "bench.hpp"

namespace aunar::bench {
namespace {

using StringSet = ORSet<std::string>;

struct JoinTimes {
  double add = 0;
  double remove = 0;
};

JoinTimes time_joins(std::size_t size) {
  constexpr Writer owner = 1;
  constexpr Writer peer = 2;
  constexpr std::size_t rounds = 501;
  constexpr std::size_t deltas_in_a_round = 100;
  sim::Random random(size);
  const auto element = [&] { return std::to_string(random.next() % 1'000'000'000'000'000); };

  StringSet set;
  for (std::size_t i = 0; i < size; ++i) std::ignore = set.add(owner, element());
  const std::vector<std::string> before = set.elements();

  StringSet sender;
  const auto time_each = [&](const std::vector<StringSet>& deltas) {
    const auto join_all = [&] {
      for (const StringSet& delta : deltas) set.join(delta);
    };
    return seconds(join_all) / deltas_in_a_round;
  };
  std::vector<double> adds;
  std::vector<double> removes;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<StringSet> deltas(deltas_in_a_round);
    std::vector<std::string> added(deltas_in_a_round);
    for (std::size_t i = 0; i < deltas_in_a_round; ++i) deltas[i] = sender.add(peer, added[i] = element());
    adds.push_back(time_each(deltas));
    check(set.contains(added.back()), "the set holds what was added");
    for (std::size_t i = 0; i < deltas_in_a_round; ++i) deltas[i] = sender.remove(peer, added[i]);
    removes.push_back(time_each(deltas));
  }
  check(set.elements() == before, "the set ends as it began");
  return {median(adds), median(removes)};
}

void run_set_join() {
  const JoinTimes small = time_joins(1000);
  const JoinTimes large = time_joins(1'000'000);
  report("add_into_thousand_seconds", small.add);
  report("add_into_million_seconds", large.add);
  report("add_million_to_thousand_ratio", large.add / small.add, at_most(3));
  report("remove_from_thousand_seconds", small.remove);
  report("remove_from_million_seconds", large.remove);
  report("remove_million_to_thousand_ratio", large.remove / small.remove, at_most(3));
}

const Workload set_join{"set-join", run_set_join};

}  // namespace
}  // namespace aunar::bench
