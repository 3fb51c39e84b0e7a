#include <aunar/error.hpp>
#include <aunar/sim/sim.hpp>

#include "sim/bounds.hpp"
#include "sim/run.hpp"
#include "sim/shrinker.hpp"

namespace aunar::sim {

std::optional<Failure> find_failure(const AnySubject& subject, const Options& options) {
  if (options.runs == 0) throw Error(ErrorCode::invalid_input, "a simulation needs at least one run");
  const auto world = subject.make_world_();
  detail::Runner runner(*world);
  for (std::size_t run = 0; run < options.runs; ++run) {
    History history = History::draw(options.seed + run, options);
    const std::optional<detail::Broken> broken = runner.play(history, detail::Depth::sampled);
    if (!broken) continue;
    history.subject = subject.name();
    std::optional<Failure> failure = runner.explain(detail::shrink_history(runner, history, broken->law));
    if (!failure) {
      throw Error(ErrorCode::misuse,
                  subject.name() + " broke " + std::string(name_of(broken->law)) + " with seed " +
                      std::to_string(history.seed) +
                      ", but not when that was replayed: a subject must take every choice from its Turn");
    }
    failure->original_events = history.events.size();
    failure->runs = run + 1;
    return failure;
  }
  return std::nullopt;
}

void verify(const AnySubject& subject, const Options& options) {
  if (const auto failure = find_failure(subject, options)) throw Error(ErrorCode::diverged, failure->text());
}

std::optional<Failure> replay(const AnySubject& subject, const History& history) {
  detail::check_bounds(history.replicas, history.events.size());
  const auto world = subject.make_world_();
  std::optional<Failure> failure = detail::Runner(*world).explain(history);
  if (failure) failure->history.subject = subject.name();
  return failure;
}

}  // namespace aunar::sim
