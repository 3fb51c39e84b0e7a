#pragma once

#include <aunar/sim/failure.hpp>
#include <aunar/sim/world.hpp>

#include <string>
#include <vector>

namespace aunar::sim::detail {

/// Puts a run into words for a report. A step is noted before it is taken, so one that throws is there too.
class Narrator {
 public:
  explicit Narrator(const World& world) : world_(world) {}

  void begin_edit(std::size_t replica);
  /// Notes what the latest step's replica now reads.
  void end_step();
  /// Ends the step that threw, if one did.
  void interrupt();
  /// `edits` lists the ids whose deltas the message joins. If it is empty, the message is the whole state.
  void send(std::size_t from, std::size_t to, const std::vector<std::size_t>& edits);
  /// A delivery or a loss of what step `origin` sent or, if it is an edit, made.
  void arrive(Event::Kind kind, std::size_t to, std::size_t origin);
  void begin_rest() noexcept { at_rest_ = true; }

  /// These say what a slot holds: a replica's present state, or what the latest step made.
  void name_state(Slot slot, std::size_t replica);
  void name_cargo(Slot slot);

  [[nodiscard]] const std::vector<Step>& steps() const noexcept { return steps_; }
  [[nodiscard]] const std::vector<std::string>& origins() const noexcept { return origins_; }

 private:
  void name(Slot slot, std::string origin);

  const World& world_;
  std::vector<Step> steps_;
  /// For each step, what another replica would receive from it.
  std::vector<std::string> cargo_;
  std::vector<std::size_t> step_of_edit_;
  std::vector<std::string> origins_;
  bool at_rest_ = false;
};

}  // namespace aunar::sim::detail
