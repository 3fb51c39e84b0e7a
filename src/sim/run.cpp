#include "sim/run.hpp"

#include <algorithm>
#include <exception>

#include "sim/wording.hpp"

namespace aunar::sim::detail {
namespace {

constexpr std::size_t triples_in_a_sample = 2;
// Every triple of this many states is 1,728 triples. Past it, a thorough check takes a large sample.
constexpr std::size_t most_states_for_all_triples = 12;
constexpr std::size_t triples_in_a_large_sample = 500;

}  // namespace

History Runner::spell_out(const History& history) {
  spelled_.emplace();
  play(history, Depth::sampled);
  return {history.subject, history.seed, history.replicas, *std::exchange(spelled_, std::nullopt)};
}

std::optional<Failure> Runner::explain(const History& history) {
  laws_.explain_with(&narrator_.emplace(world_).origins());
  std::optional<Failure> failure;
  if (std::optional<Broken> broken = play(history, Depth::thorough)) {
    narrator_->interrupt();
    failure = {.law = broken->law,
               .evidence = std::move(broken->evidence),
               .history = history,
               .original_events = history.events.size(),
               .steps = narrator_->steps(),
               .culprit = in_step_ && !narrator_->steps().empty() ? std::optional(latest_step()) : std::nullopt};
  }
  laws_.explain_with(nullptr);
  narrator_.reset();
  return failure;
}

std::optional<Broken> Runner::play(const History& history, Depth depth) {
  try {
    start(history.replicas);
    for (const Event& event : history.events) {
      if (event.kind == Event::Kind::edit) {
        edit(event);
      } else if (event.kind == Event::Kind::send) {
        send(event);
      } else {
        arrive(event);
      }
    }
    Random random(~history.seed);
    rest(random);
    in_step_ = false;
    check_agreement();
    if (depth == Depth::thorough) check_all(random);
    check_sample(random, triples_in_a_sample);
    return std::nullopt;
  } catch (Broken& broken) {
    return std::move(broken);
  } catch (const std::exception& error) {
    return Broken{Law::no_exception, {{"exception", error.what()}}};
  }
}

void Runner::start(std::size_t replicas) {
  replicas_.assign(replicas, {});
  deltas_.clear();
  saw_.clear();
  waiting_.clear();
  next_slot_ = Laws::first_free_slot;
  in_step_ = true;
  world_.reset(replicas);
}

Slot Runner::new_slot() {
  world_.reserve(next_slot_ + 1);
  return next_slot_++;
}

Slot Runner::snapshot(std::size_t replica) {
  std::optional<Slot>& slot = replicas_[replica].snapshot;
  if (!slot) {
    world_.snapshot(replica, slot.emplace(new_slot()));
    if (narrator_) narrator_->name_state(*slot, replica);
  }
  return *slot;
}

void Runner::edit(const Event& event) {
  const std::size_t at = event.replica % replicas_.size();
  if (spelled_) spelled_->push_back({.kind = Event::Kind::edit, .replica = at, .adds = event.adds});
  const Slot before = snapshot(at);
  const Slot delta = new_slot();
  if (narrator_) {
    narrator_->begin_edit(at);
    narrator_->name_cargo(delta);
  }
  Replica& replica = replicas_[at];
  Turn turn(at + 1, event.adds, event.choices, event.seed, spelled_ ? &spelled_->back().choices : nullptr);
  world_.edit(at, turn, replica.seen, delta);
  if (narrator_) narrator_->end_step();

  const std::size_t id = deltas_.size();
  saw_.push_back(replica.seen);
  deltas_.push_back({.state = delta, .origin = latest_step()});
  deltas_.back().edits.insert(id);
  replica.seen.insert(id);
  replica.snapshot.reset();
  laws_.check_edit(before, delta, snapshot(at));
  check_specification(at);
}

void Runner::send(const Event& event) {
  const std::size_t from = event.replica % replicas_.size();
  Event plain{.kind = Event::Kind::send, .replica = from, .to = event.to % replicas_.size()};
  // The edits whose deltas it carries, newest first. A replica that has seen none sends its state.
  std::vector<std::size_t> carried;
  if (event.payload != Event::Payload::state) {
    carried.reserve(deltas_.size());
    for (std::size_t id = deltas_.size(); id-- > 0;) {
      if (replicas_[from].seen.contains(id)) carried.push_back(id);
    }
  }
  if (!carried.empty()) {
    plain.index = event.index % carried.size();
    carried.erase(carried.begin(), carried.begin() + static_cast<std::ptrdiff_t>(plain.index));
    plain.extra = event.payload == Event::Payload::group ? event.extra % carried.size() : 0;
    plain.payload = plain.extra == 0 ? Event::Payload::delta : Event::Payload::group;
    carried.resize(plain.extra + 1);
  }
  if (spelled_) spelled_->push_back(plain);
  if (narrator_) narrator_->send(from, plain.to, carried);

  Message message =
      carried.empty() ? Message{.state = snapshot(from), .edits = replicas_[from].seen} : deltas_[carried.back()];
  if (carried.size() > 1) {
    const Slot group = new_slot();
    if (narrator_) narrator_->name_cargo(group);
    world_.copy(group, std::exchange(message.state, group));
    for (auto id = carried.rbegin() + 1; id != carried.rend(); ++id) {
      world_.join(group, deltas_[*id].state);
      message.edits.insert(*id);
    }
  }
  message.to = plain.to;
  message.origin = latest_step();
  waiting_.push_back(std::move(message));
}

void Runner::arrive(const Event& event) {
  if (waiting_.empty()) return;
  const std::size_t index = event.index % waiting_.size();
  if (spelled_) spelled_->push_back({.kind = event.kind, .index = index});
  const Message& message = waiting_[index];
  if (event.kind != Event::Kind::drop) {
    deliver(message, message.to, event.kind);
    check_specification(message.to);
  } else if (narrator_) {
    narrator_->arrive(event.kind, message.to, message.origin);
  }
  if (event.kind != Event::Kind::duplicate) waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(index));
}

void Runner::deliver(const Message& message, std::size_t to, Event::Kind kind) {
  if (narrator_) narrator_->arrive(kind, to, message.origin);
  world_.merge(to, message.state);
  if (narrator_) narrator_->end_step();
  replicas_[to].seen.join(message.edits);
  replicas_[to].snapshot.reset();
}

void Runner::rest(Random& random) {
  if (narrator_) narrator_->begin_rest();
  std::vector<const Message*> due;
  due.reserve(waiting_.size() + deltas_.size());
  for (std::size_t to = 0; to < replicas_.size(); ++to) {
    due.clear();
    EditSet coming = replicas_[to].seen;
    for (const Message& message : waiting_) {
      if (message.to != to) continue;
      due.push_back(&message);
      coming.join(message.edits);
    }
    for (const Message& delta : deltas_) {
      if (!coming.covers(delta.edits)) due.push_back(&delta);
    }
    if (to == 1) std::ranges::reverse(due);
    if (to > 1) random.shuffle(due);
    for (const Message* message : due) deliver(*message, to, Event::Kind::deliver);
  }
}

void Runner::check_specification(std::size_t replica) {
  const EditSet& seen = replicas_[replica].seen;
  if (!world_.specifies_gaps()) {
    for (std::size_t id = 0; id < saw_.size(); ++id) {
      if (seen.contains(id) && !seen.covers(saw_[id])) return;
    }
  }
  std::optional<Mismatch> mismatch = world_.compare_with_specification(replica, seen);
  if (!mismatch) return;
  const std::string name = replica_name(replica);
  if (mismatch->expected.empty()) throw Broken{Law::specification, {{"at " + name, std::move(mismatch->found)}}};
  throw Broken{Law::specification,
               {{name + " reads", std::move(mismatch->found), true},
                {name + " should read", std::move(mismatch->expected), true}}};
}

void Runner::check_agreement() {
  const Slot first = snapshot(0);
  const Bytes bytes = world_.encode(first);
  for (std::size_t other = 1; other < replicas_.size(); ++other) {
    laws_.check_same(first, bytes, snapshot(other));
    if (world_.reads_equal(0, other)) continue;
    throw Broken{Law::convergence,
                 {{"A reads", world_.show_replica(0), true},
                  {replica_name(other) + " reads", world_.show_replica(other), true}}};
  }
  for (std::size_t replica = 0; replica < replicas_.size(); ++replica) check_specification(replica);
}

void Runner::check_sample(Random random, std::size_t triples) {
  const auto any = [&] { return Laws::first_free_slot + random.below(next_slot_ - Laws::first_free_slot); };
  for (; triples > 0; --triples) {
    const Slot a = any();
    const Slot b = any();
    laws_.check_one(a);
    laws_.check_two(a, b);
    laws_.check_three(a, b, any());
    laws_.check_extras(a, b);
  }
}

void Runner::check_all(Random random) {
  std::vector<Slot> distinct;
  for (Slot slot = Laws::first_free_slot; slot < next_slot_; ++slot) {
    if (std::ranges::none_of(distinct, [&](Slot kept) { return world_.equal(kept, slot); })) distinct.push_back(slot);
    if (distinct.size() > most_states_for_all_triples) return check_sample(random, triples_in_a_large_sample);
  }
  for (const Slot a : distinct) laws_.check_one(a);
  for (const Slot a : distinct) {
    for (const Slot b : distinct) laws_.check_two(a, b);
  }
  for (const Slot a : distinct) {
    for (const Slot b : distinct) {
      for (const Slot c : distinct) laws_.check_three(a, b, c);
    }
  }
  for (const Slot a : distinct) {
    for (const Slot b : distinct) laws_.check_extras(a, b);
  }
}

}  // namespace aunar::sim::detail
