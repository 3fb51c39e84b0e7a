// Draws a history from a seed.

#include <aunar/error.hpp>
#include <aunar/sim/history.hpp>
#include <aunar/sim/random.hpp>

#include "sim/bounds.hpp"

namespace aunar::sim {
namespace {

constexpr std::size_t longest_group = 4;

void check_share(const char* name, double share) {
  if (share >= 0 && share <= 1) return;
  throw Error(ErrorCode::invalid_input, std::string("the share of ") + name + " must be from 0 to 1");
}

/// Follows which messages wait, as a run will, so that it can pick one that the partition lets through.
class Drawer {
 public:
  Drawer(std::uint64_t seed, const Options& options) : random_(seed), options_(options) {}

  Event next(std::size_t step) {
    if (random_.chance(options_.edits)) return edit();
    open_.clear();
    for (std::size_t index = 0; index < waiting_.size(); ++index) {
      const auto [from, to] = waiting_[index];
      if (!options_.partition || !options_.partition(from, to, step)) open_.push_back(index);
    }
    // With a few messages always waiting, they have room to overtake each other.
    const bool arrives = !open_.empty() && random_.chance(open_.size() == 1 ? 0.4 : 0.6);
    return arrives ? arrival(open_[random_.below(open_.size())]) : send();
  }

 private:
  Event edit() {
    return {.kind = Event::Kind::edit,
            .replica = random_.below(options_.replicas),
            .adds = random_.chance(options_.additions),
            .seed = random_.next() | 1};
  }

  Event send() {
    Event event{.kind = Event::Kind::send, .replica = random_.below(options_.replicas)};
    event.to = (event.replica + 1 + random_.below(options_.replicas - 1)) % options_.replicas;
    event.payload = static_cast<Event::Payload>(random_.below(3));
    // Mostly a recent delta, and sometimes any.
    if (event.payload != Event::Payload::state) event.index = random_.below(random_.chance(0.7) ? 3 : options_.events);
    if (event.payload == Event::Payload::group) event.extra = 1 + random_.below(longest_group - 1);
    waiting_.emplace_back(event.replica, event.to);
    return event;
  }

  Event arrival(std::size_t index) {
    const bool lost = random_.chance(options_.drops);
    if (!lost && random_.chance(options_.repeats)) return {.kind = Event::Kind::duplicate, .index = index};
    waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(index));
    return {.kind = lost ? Event::Kind::drop : Event::Kind::deliver, .index = index};
  }

  Random random_;
  const Options& options_;
  std::vector<std::pair<std::size_t, std::size_t>> waiting_;
  std::vector<std::size_t> open_;
};

}  // namespace

void detail::check_bounds(std::size_t replicas, std::size_t events) {
  if (replicas == 0 || replicas > max_replicas) {
    throw Error(ErrorCode::invalid_input,
                "a history has 1 to " + std::to_string(max_replicas) + " replicas, not " + std::to_string(replicas));
  }
  if (events > max_events) {
    throw Error(ErrorCode::invalid_input,
                "a history has at most " + std::to_string(max_events) + " events, not " + std::to_string(events));
  }
}

History History::draw(std::uint64_t seed, const Options& options) {
  detail::check_bounds(options.replicas, options.events);
  check_share("edits", options.edits);
  check_share("additions", options.additions);
  check_share("repeats", options.repeats);
  check_share("drops", options.drops);

  History history{.seed = seed, .replicas = options.replicas};
  history.events.reserve(options.events);
  Drawer drawer(seed, options);
  for (std::size_t step = 0; step < options.events; ++step) history.events.push_back(drawer.next(step));
  return history;
}

}  // namespace aunar::sim
