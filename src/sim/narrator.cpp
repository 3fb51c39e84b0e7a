#include "sim/narrator.hpp"

#include "sim/wording.hpp"

namespace aunar::sim::detail {

void Narrator::begin_edit(std::size_t replica) {
  step_of_edit_.push_back(steps_.size());
  steps_.push_back({.kind = Event::Kind::edit, .replica = replica});
  cargo_.push_back("delta of step " + std::to_string(steps_.size()));
}

void Narrator::end_step() {
  interrupt();
  steps_.back().read = world_.show_replica(steps_.back().replica);
}

void Narrator::interrupt() {
  if (steps_.empty() || !steps_.back().action.empty()) return;
  steps_.back().action = world_.show_edit(step_of_edit_.size() - 1);
}

void Narrator::send(std::size_t from, std::size_t to, const std::vector<std::size_t>& edits) {
  std::string cargo = edits.size() > 1 ? "deltas of steps " : "delta of step ";
  for (auto id = edits.rbegin(); id != edits.rend(); ++id) {
    cargo.append(id == edits.rbegin() ? "" : "+").append(std::to_string(step_of_edit_[*id] + 1));
  }
  if (edits.empty()) cargo = "state";
  steps_.push_back({.kind = Event::Kind::send, .replica = from, .action = "send " + cargo + " to " + replica_name(to)});
  cargo_.push_back(std::move(cargo));
}

void Narrator::arrive(Event::Kind kind, std::size_t to, std::size_t origin) {
  const std::string verb = kind == Event::Kind::drop ? "lose " : "merge ";
  const std::string copy = kind == Event::Kind::duplicate ? "a copy of " : "";
  const std::string action = verb + copy + cargo_[origin] + " from " + replica_name(steps_[origin].replica);
  steps_.push_back({.kind = kind, .replica = to, .action = action, .origin = origin, .at_rest = at_rest_});
  cargo_.emplace_back();
}

void Narrator::name_state(Slot slot, std::size_t replica) {
  std::size_t count = steps_.size();
  while (count > 0 && (steps_[count - 1].replica != replica || steps_[count - 1].read.empty())) --count;
  name(slot, replica_name(replica) + (count == 0 ? " at the start" : " after step " + std::to_string(count)));
}

void Narrator::name_cargo(Slot slot) { name(slot, cargo_.back()); }

void Narrator::name(Slot slot, std::string origin) {
  origins_.resize(std::max(origins_.size(), slot + 1));
  origins_[slot] = std::move(origin);
}

}  // namespace aunar::sim::detail
