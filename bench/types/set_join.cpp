// A one-element delta joined into an observed-remove set of a thousand strings, and of a million. Each round adds new
// elements and removes as many old ones, so that the size stays. It runs twice: with ids that rise and leave oldest
// first, as a queue's do, and with random ones that leave at random, so that no join finds its place in the cache.

#include <aunar/sim/random.hpp>
#include <aunar/types/sets.hpp>

#include <string>

#include "bench.hpp"

namespace aunar::bench {
namespace {

class JoinedSet {
 public:
  JoinedSet(std::size_t size, bool at_random) : at_random_(at_random), random_(size), live_(size) {
    for (std::string& element : live_) set_.join(sender_.add(owner, element = fresh()));
  }

  void round() {
    std::vector<Set> adds;
    std::vector<Set> removes;
    for (std::size_t i = 0; i < deltas_in_a_round; ++i) {
      std::string& element = live_[at_random_ ? random_.below(live_.size()) : made_ % live_.size()];
      removes.push_back(sender_.remove(remover, element));
      adds.push_back(sender_.add(owner, element = fresh()));
    }
    adds_.push_back(seconds_for_each(adds));
    removes_.push_back(seconds_for_each(removes));
  }

  [[nodiscard]] double add_seconds() const { return median(adds_); }
  [[nodiscard]] double remove_seconds() const { return median(removes_); }
  [[nodiscard]] bool is_right() {
    std::ranges::sort(live_);
    return set_ == sender_ && set_.elements() == live_;
  }

 private:
  using Set = ORSet<std::string>;
  static constexpr Writer owner = 1;
  static constexpr Writer remover = 2;
  static constexpr std::size_t deltas_in_a_round = 100;
  static constexpr std::uint64_t least_id = 100'000'000'000'000;

  std::string fresh() {
    ++made_;
    return std::to_string(least_id + (at_random_ ? random_.next() % (9 * least_id) : made_));
  }
  double seconds_for_each(const std::vector<Set>& deltas) {
    const auto join_all = [&] {
      for (const Set& delta : deltas) set_.join(delta);
    };
    return seconds(join_all) / deltas_in_a_round;
  }

  bool at_random_;
  sim::Random random_;
  std::size_t made_ = 0;
  std::vector<std::string> live_;
  Set sender_;
  Set set_;
  std::vector<double> adds_;
  std::vector<double> removes_;
};

void report_sizes(const std::string& name, double small, double large) {
  report(name + "_thousand_seconds", small);
  report(name + "_million_seconds", large);
  report(name + "_ratio", large / small, at_most(3));
}

void run_set_join() {
  for (const std::string order : {"rising", "random"}) {
    JoinedSet small(1000, order == "random");
    JoinedSet large(1'000'000, order == "random");
    // They take turns, so that both meet the same noise. A turn is long, so that the small one is timed in a warm
    // cache.
    for (int turn = 0; turn < 20; ++turn) {
      for (JoinedSet* set : {&small, &large}) {
        for (int round = 0; round < 50; ++round) set->round();
      }
    }
    check(small.is_right() && large.is_right(), "each set holds what was added and not removed");
    report_sizes(order + "_add", small.add_seconds(), large.add_seconds());
    report_sizes(order + "_remove", small.remove_seconds(), large.remove_seconds());
  }
}

const Workload set_join{"set-join", run_set_join};

}  // namespace
}  // namespace aunar::bench
