// A one-element delta joined into an observed-remove set of a thousand strings, and of a million. The elements are
// random, so that each join lands somewhere else, and each round adds and then removes, so that the size stays.

#include <aunar/sim/random.hpp>
#include <aunar/types/sets.hpp>

#include <string>

#include "bench.hpp"

namespace aunar::bench {
namespace {

class JoinedSet {
 public:
  explicit JoinedSet(std::size_t size) : random_(size) {
    for (std::size_t i = 0; i < size; ++i) std::ignore = set_.add(owner, element());
    start_ = set_.elements();
  }

  void round() {
    std::vector<Set> deltas(deltas_in_a_round);
    std::vector<std::string> added(deltas_in_a_round);
    for (std::size_t i = 0; i < deltas_in_a_round; ++i) deltas[i] = sender_.add(peer, added[i] = element());
    adds_.push_back(seconds_for_each(deltas));
    check(set_.contains(added.back()), "the set holds what was added");
    for (std::size_t i = 0; i < deltas_in_a_round; ++i) deltas[i] = sender_.remove(peer, added[i]);
    removes_.push_back(seconds_for_each(deltas));
  }

  [[nodiscard]] double add_seconds() const { return median(adds_); }
  [[nodiscard]] double remove_seconds() const { return median(removes_); }
  [[nodiscard]] bool ends_as_it_began() const { return set_.elements() == start_; }

 private:
  using Set = ORSet<std::string>;
  static constexpr Writer owner = 1;
  static constexpr Writer peer = 2;
  static constexpr std::size_t deltas_in_a_round = 100;

  std::string element() { return std::to_string(random_.next() % 1'000'000'000'000'000); }
  double seconds_for_each(const std::vector<Set>& deltas) {
    const auto join_all = [&] {
      for (const Set& delta : deltas) set_.join(delta);
    };
    return seconds(join_all) / deltas_in_a_round;
  }

  sim::Random random_;
  Set set_;
  Set sender_;
  std::vector<std::string> start_;
  std::vector<double> adds_;
  std::vector<double> removes_;
};

void run_set_join() {
  JoinedSet small(1000);
  JoinedSet large(1'000'000);
  // They take turns, so that both meet the same noise. A turn is long, so that the small one is timed in a warm cache.
  for (int turn = 0; turn < 40; ++turn) {
    for (JoinedSet* set : {&small, &large}) {
      for (int round = 0; round < 50; ++round) set->round();
    }
  }
  check(small.ends_as_it_began() && large.ends_as_it_began(), "each set ends as it began");
  report("add_into_thousand_seconds", small.add_seconds());
  report("add_into_million_seconds", large.add_seconds());
  report("add_million_to_thousand_ratio", large.add_seconds() / small.add_seconds(), at_most(3));
  report("remove_from_thousand_seconds", small.remove_seconds());
  report("remove_from_million_seconds", large.remove_seconds());
  report("remove_million_to_thousand_ratio", large.remove_seconds() / small.remove_seconds(), at_most(3));
}

const Workload set_join{"set-join", run_set_join};

}  // namespace
}  // namespace aunar::bench
