#include "sim/shrinker.hpp"

#include <aunar/sim/shrink.hpp>

#include <algorithm>

namespace aunar::sim::detail {
namespace {

// Passes that try every pair of events are for histories that are already short.
constexpr std::size_t most_events_for_pairs = 16;
// The values tried in turn in place of a number, before it is halved.
constexpr std::size_t small_values = 6;

/// Whether the law is tried on a sample of states, which a shorter history would draw differently.
bool is_sampled(Law law) {
  return law != Law::inflation && law != Law::delta && law != Law::convergence && law != Law::specification &&
         law != Law::canonical_bytes;
}

/// Each pass but `reveal` tries simpler histories, and keeps those that fail. Every one that is kept is less in a fixed
/// order (events, then replicas, then numbers), so it ends.
class Shrinker {
 public:
  Shrinker(Runner& runner, History history, Law law) : runner_(runner), best_(std::move(history)), law_(law) {}

  History run() && {
    History before;
    do {
      keep_if_fails(runner_.spell_out(best_));
      before = best_;
      remove_events();
      remove_pairs();
      remove_with_a_nudge();
      remove_replicas();
      reveal();
      lower_values();
    } while (best_ != before);
    return std::move(best_);
  }

 private:
  [[nodiscard]] Depth depth() const { return is_sampled(law_) ? Depth::thorough : Depth::sampled; }

  bool keep_if_fails(const History& candidate) {
    const std::optional<Broken> broken = runner_.play(candidate, depth());
    if (!broken) return false;
    // Smaller values are not worth a report in which the two sides read alike.
    if (broken->hidden && !hidden_ && candidate.events.size() == best_.events.size() &&
        candidate.replicas == best_.replicas)
      return false;
    best_ = candidate;
    law_ = broken->law;
    hidden_ = broken->hidden;
    return true;
  }

  template <class Change>
  bool attempt(Change change) {
    History candidate = best_;
    change(candidate);
    return keep_if_fails(candidate);
  }

  static void erase(History& history, std::size_t at) {
    history.events.erase(history.events.begin() + static_cast<std::ptrdiff_t>(at));
  }

  void remove_events() {
    best_.events = shrink(best_.events, [&](const std::vector<Event>& events) {
      return attempt([&](History& history) { history.events = events; });
    });
  }

  /// An event often goes only with a partner, such as its delivery.
  void remove_pairs() {
    if (best_.events.size() > most_events_for_pairs) return;
    for (std::size_t first = 0; first < best_.events.size(); ++first) {
      for (std::size_t second = first + 1; second < best_.events.size(); ++second) {
        const auto remove_both = [&](History& history) {
          erase(history, second);
          erase(history, first);
        };
        attempt(remove_both);
      }
    }
  }

  /// Or it goes only if a number elsewhere that counted it, such as an index or a clock, is one less.
  void remove_with_a_nudge() {
    if (best_.events.size() > most_events_for_pairs) return;
    for (std::size_t gone = best_.events.size(); gone-- > 0;) {
      History shorter = best_;
      erase(shorter, gone);
      std::vector<std::size_t*> numbers;
      for (Event& event : shorter.events) {
        numbers.insert(numbers.end(), {&event.index, &event.extra});
        for (std::size_t& choice : event.choices) numbers.push_back(&choice);
      }
      for (std::size_t* number : numbers) {
        if (*number == 0) continue;
        --*number;
        if (keep_if_fails(shorter)) break;
        ++*number;
      }
    }
  }

  /// Hands one replica's events to another, and closes the gap in their numbers.
  void remove_replicas() {
    for (std::size_t gone = best_.replicas; gone-- > 0;) {
      for (std::size_t heir = 0; heir < best_.replicas; ++heir) {
        const auto renumbered = [&](std::size_t replica) {
          const std::size_t kept = replica == gone ? heir : replica;
          return kept > gone ? kept - 1 : kept;
        };
        const auto hand_over = [&](History& history) {
          --history.replicas;
          for (Event& event : history.events) {
            if (event.kind == Event::Kind::send) event.to = renumbered(event.to);
            if (event.kind <= Event::Kind::send) event.replica = renumbered(event.replica);
          }
        };
        if (heir != gone && attempt(hand_over)) break;
      }
    }
  }

  /// If the two sides read alike, one other choice may make them differ. It is the only pass that raises a number, and
  /// only the loss of an event or a replica can undo it.
  void reveal() {
    for (std::size_t at = 0; at < best_.events.size(); ++at) {
      for (std::size_t i = 0; hidden_ && i < best_.events[at].choices.size(); ++i) {
        History candidate = best_;
        ++candidate.events[at].choices[i];
        const std::optional<Broken> broken = runner_.play(candidate, depth());
        if (broken && !broken->hidden) keep_if_fails(candidate);
      }
    }
  }

  void lower_values() {
    for (std::size_t at = 0; at < best_.events.size(); ++at) {
      const auto simplify = [&](auto Event::* field, auto simplest) {
        if (best_.events[at].*field != simplest)
          attempt([&](History& history) { history.events[at].*field = simplest; });
      };
      simplify(&Event::adds, true);
      if (best_.events[at].kind > Event::Kind::deliver) simplify(&Event::kind, Event::Kind::deliver);
      simplify(&Event::payload, Event::Payload::state);
      for (const auto field : {&Event::replica, &Event::index, &Event::extra}) {
        lower([&](History& history) -> std::size_t& { return history.events[at].*field; });
      }
      for (std::size_t i = 0; i < best_.events[at].choices.size(); ++i) {
        lower_everywhere(i, best_.events[at].choices[i]);
        lower([&](History& history) -> std::size_t& { return history.events[at].choices[i]; });
      }
    }
  }

  template <class Select>
  void lower(Select number) {
    const auto set = [&](std::size_t value) { return attempt([&](History& history) { number(history) = value; }); };
    for (std::size_t value = 0; value < std::min(number(best_), small_values); ++value) set(value);
    // Bisects, as if the failure needed the number to pass some threshold.
    for (std::size_t passes = small_values - 1; number(best_) > passes + 1;) {
      if (const std::size_t middle = passes + ((number(best_) - passes) / 2); !set(middle)) passes = middle;
    }
  }

  /// Edits that must agree on a key can change it only together.
  void lower_everywhere(std::size_t position, std::size_t value) {
    const auto zero = [&](History& history) {
      for (Event& event : history.events) {
        if (position < event.choices.size() && event.choices[position] == value) event.choices[position] = 0;
      }
    };
    if (value != 0) attempt(zero);
  }

  Runner& runner_;
  History best_;
  Law law_;
  /// True at first, so that the history is spelled out whatever it shows.
  bool hidden_ = true;
};

}  // namespace

History shrink_history(Runner& runner, History history, Law law) {
  return Shrinker(runner, std::move(history), law).run();
}

}  // namespace aunar::sim::detail
