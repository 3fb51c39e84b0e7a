#pragma once

#include <aunar/sim/partition.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aunar::sim {

/// The checks of one run take time in the square of these.
inline constexpr std::size_t max_replicas = 64;
inline constexpr std::size_t max_events = 10'000;

/// How histories are drawn. Shares are from 0 to 1.
struct Options {
  std::size_t runs = 2000;
  /// Run n is drawn from `seed + n`, counting from 0.
  std::uint64_t seed = 1;
  std::size_t replicas = 3;
  std::size_t events = 40;
  /// The share of events that are local edits, and the share of those that add.
  double edits = 0.5;
  double additions = 0.7;
  /// The share of deliveries that leave the message to be delivered again.
  double repeats = 0.15;
  /// The share of messages that are lost when their turn comes.
  double drops = 0.1;
  Partition partition;
};

/// One step of a history. Every number is taken modulo what exists, and an event with nothing to act on does nothing,
/// so any subsequence of a history is a history.
struct Event {
  enum class Kind {
    edit,       ///< `replica` makes an edit.
    send,       ///< `replica` sends a message to `to`, where it waits.
    deliver,    ///< The waiting message at `index`, oldest first, arrives.
    duplicate,  ///< It arrives, and a copy goes on waiting.
    drop,       ///< It is lost.
  };
  enum class Payload {
    state,  ///< The sender's whole state.
    delta,  ///< The delta of the edit at `index` among those that the sender has seen, newest first.
    group,  ///< The join of that delta and the `extra` ones before it.
  };

  Kind kind = Kind::edit;
  std::size_t replica = 0;
  std::size_t to = 0;
  Payload payload = Payload::state;
  std::size_t index = 0;
  std::size_t extra = 0;
  /// An edit's `Turn`: whether it adds, its first choices, and the seed of any others.
  bool adds = true;
  std::vector<std::size_t> choices;
  std::uint64_t seed = 0;

  bool operator==(const Event&) const = default;
};

/// All that decides a run.
struct History {
  /// The name of the subject that it was recorded for, if any.
  std::string subject;
  /// What it was drawn from. It also picks the orders of the rest phase, and the states that laws are tried on.
  std::uint64_t seed = 0;
  std::size_t replicas = 3;
  std::vector<Event> events;

  /// A partition shapes which messages are picked, so the history replays without it.
  /// Throws `Error` (invalid_input) if an option is out of range.
  [[nodiscard]] static History draw(std::uint64_t seed, const Options& options = {});

  [[nodiscard]] std::string to_json() const;
  /// Throws `Error` (invalid_input), naming the event and the field that is wrong.
  [[nodiscard]] static History from_json(std::string_view text);

  bool operator==(const History&) const = default;
};

}  // namespace aunar::sim
