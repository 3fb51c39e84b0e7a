#pragma once

#include <aunar/sim/failure.hpp>
#include <aunar/sim/world.hpp>

#include <optional>
#include <vector>

#include "sim/laws.hpp"
#include "sim/narrator.hpp"

namespace aunar::sim::detail {

/// On how many of a run's states the laws of join are tried. Every edit is checked either way.
enum class Depth {
  sampled,   ///< A few, since the next run brings more.
  thorough,  ///< Those, and all if they are few, so that a shorter history still shows its failure.
};

/// Plays histories, one after another, on one subject.
class Runner {
 public:
  explicit Runner(World& world) : world_(world), laws_(world) {}

  /// The first law that the history breaks.
  std::optional<Broken> play(const History& history, Depth depth);
  /// The same run in a form that shrinks well: no seeds in its edits, every number reduced, no event without effect.
  [[nodiscard]] History spell_out(const History& history);
  /// The run with its steps and evidence, if it fails.
  [[nodiscard]] std::optional<Failure> explain(const History& history);

 private:
  struct Message {
    std::size_t to = 0;
    Slot state = 0;
    EditSet edits;
    /// The step that sent it, when there is a narrator.
    std::size_t origin = 0;
  };
  struct Replica {
    EditSet seen;
    /// Its present state, if that is in a slot.
    std::optional<Slot> snapshot;
  };

  void start(std::size_t replicas);
  void edit(const Event& event);
  void send(const Event& event);
  void arrive(const Event& event);
  void deliver(const Message& message, std::size_t to, Event::Kind kind);
  void rest(Random& random);
  void check_specification(std::size_t replica);
  void check_agreement();
  /// These take a copy of the random source, so that the sample is the same at either depth.
  void check_sample(Random random, std::size_t triples);
  void check_all(Random random);
  Slot new_slot();
  Slot snapshot(std::size_t replica);
  [[nodiscard]] std::size_t latest_step() const { return narrator_ ? narrator_->steps().size() - 1 : 0; }

  World& world_;
  Laws laws_;
  std::vector<Replica> replicas_;
  /// Each edit's delta as a message to nobody, and what its replica had seen.
  std::vector<Message> deltas_;
  std::vector<EditSet> saw_;
  std::vector<Message> waiting_;
  Slot next_slot_ = 0;
  /// Whether a failure now would be the latest step's.
  bool in_step_ = false;
  std::optional<Narrator> narrator_;
  std::optional<std::vector<Event>> spelled_;
};

}  // namespace aunar::sim::detail
