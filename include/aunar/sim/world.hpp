#pragma once

#include <aunar/sim/show.hpp>
#include <aunar/sim/subject.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace aunar::sim::detail {

/// The number of a state that a `World` holds.
using Slot = std::size_t;

/// How a replica departs from its specification. If `expected` is empty, `found` is what `check` said.
struct Mismatch {
  std::string found;
  std::string expected;
};

/// A subject's replicas, edits and states with their types erased, so that the engine is compiled once.
class World {
 public:
  virtual ~World() = default;

  /// Starts a run. Slots keep their memory and their stale values.
  virtual void reset(std::size_t replicas) = 0;
  /// Makes sure that slots below `count` exist.
  virtual void reserve(std::size_t count) = 0;

  virtual void edit(std::size_t replica, Turn& turn, const EditSet& seen, Slot delta) = 0;
  virtual void merge(std::size_t replica, Slot state) = 0;
  virtual void snapshot(std::size_t replica, Slot into) = 0;
  [[nodiscard]] virtual bool reads_equal(std::size_t left, std::size_t right) const = 0;
  [[nodiscard]] virtual bool specifies_gaps() const = 0;
  [[nodiscard]] virtual std::optional<Mismatch> compare_with_specification(std::size_t replica,
                                                                           const EditSet& seen) = 0;

  virtual void clear(Slot into) = 0;
  virtual void copy(Slot into, Slot from) = 0;
  virtual void join(Slot into, Slot other) = 0;
  [[nodiscard]] virtual bool equal(Slot left, Slot right) const = 0;
  [[nodiscard]] virtual Bytes encode(Slot state) const = 0;
  virtual void decode(Slot into, ByteView bytes) = 0;
  /// These two say whether the lattice has such a difference.
  virtual bool difference(Slot into, Slot state, Slot known) = 0;
  virtual bool difference_from_version(Slot into, Slot state, Slot known) = 0;
  /// False if the lattice has no versions.
  [[nodiscard]] virtual bool versions_equal(Slot left, Slot right) const = 0;

  /// For reports. An edit that threw while it was drawn shows as "edit".
  [[nodiscard]] virtual std::string show_edit(std::size_t id) const = 0;
  [[nodiscard]] virtual std::string show_replica(std::size_t replica) const = 0;
  [[nodiscard]] virtual std::string show_state(Slot state) const = 0;
};

template <Subject S>
class WorldOf final : public World {
  using State = typename S::State;
  using Edit = typename S::Edit;
  using Replica = ReplicaOf<S>;
  static constexpr bool stateful = requires { typename S::Replica; };

 public:
  explicit WorldOf(const S& subject) : subject_(subject) {}

  void reset(std::size_t replicas) override {
    edits_.clear();
    replicas_.clear();
    for (Writer writer = 1; writer <= replicas; ++writer) replicas_.push_back(make_replica(writer));
  }
  void reserve(std::size_t count) override {
    if (states_.size() < count) states_.resize(count);
  }

  void edit(std::size_t replica, Turn& turn, const EditSet& seen, Slot delta) override {
    Replica& editor = *replicas_[replica];
    if constexpr (requires { subject_.draw(turn); }) {
      edits_.push_back({edits_.size(), turn.writer(), seen, subject_.draw(turn)});
    } else {
      edits_.push_back({edits_.size(), turn.writer(), seen, subject_.draw(turn, std::as_const(editor), list(seen))});
    }
    states_[delta] = subject_.apply(editor, edits_.back().edit, turn.writer());
  }
  void merge(std::size_t replica, Slot state) override {
    if constexpr (stateful) {
      subject_.merge(*replicas_[replica], states_[state]);
    } else {
      replicas_[replica]->join(states_[state]);
    }
  }
  void snapshot(std::size_t replica, Slot into) override {
    if constexpr (stateful) {
      states_[into] = subject_.state(*replicas_[replica]);
    } else {
      states_[into] = *replicas_[replica];
    }
  }
  [[nodiscard]] bool reads_equal(std::size_t left, std::size_t right) const override {
    return subject_.read(*replicas_[left]) == subject_.read(*replicas_[right]);
  }
  [[nodiscard]] bool specifies_gaps() const override {
    return requires { requires S::specifies_gaps; };
  }
  [[nodiscard]] std::optional<Mismatch> compare_with_specification(std::size_t replica, const EditSet& seen) override {
    [[maybe_unused]] const Replica& reader = *replicas_[replica];
    [[maybe_unused]] const Seen<Edit> edits = list(seen);
    // A member with one of these names and the wrong signature must not be passed over in silence.
    if constexpr (requires { &S::expected; } || requires { subject_.expected(edits); }) {
      const auto found = subject_.read(reader);
      if (const auto wanted = subject_.expected(edits); found != wanted) return Mismatch{show(found), show(wanted)};
    }
    if constexpr (requires { &S::check; } || requires { subject_.check(reader, edits); }) {
      if (std::string wrong = subject_.check(reader, edits); !wrong.empty()) return Mismatch{std::move(wrong), {}};
    }
    return std::nullopt;
  }

  void clear(Slot into) override { states_[into] = State{}; }
  void copy(Slot into, Slot from) override { states_[into] = states_[from]; }
  void join(Slot into, Slot other) override { states_[into].join(states_[other]); }
  [[nodiscard]] bool equal(Slot left, Slot right) const override { return states_[left] == states_[right]; }
  [[nodiscard]] Bytes encode(Slot state) const override { return aunar::encode(states_[state]); }
  void decode(Slot into, ByteView bytes) override { states_[into] = aunar::decode<State>(bytes); }
  bool difference(Slot into, Slot state, Slot known) override {
    if constexpr (HasDifference<State>) states_[into] = states_[state].difference(states_[known]);
    return HasDifference<State>;
  }
  bool difference_from_version(Slot into, Slot state, Slot known) override {
    if constexpr (HasVersion<State>) states_[into] = states_[state].difference(states_[known].version());
    return HasVersion<State>;
  }
  [[nodiscard]] bool versions_equal(Slot left, Slot right) const override {
    if constexpr (HasVersion<State>) return states_[left].version() == states_[right].version();
    return false;
  }

  [[nodiscard]] std::string show_edit(std::size_t id) const override {
    return id < edits_.size() ? std::string(subject_.describe(edits_[id].edit)) : "edit";
  }
  [[nodiscard]] std::string show_replica(std::size_t replica) const override {
    return show(subject_.read(*replicas_[replica]));
  }
  [[nodiscard]] std::string show_state(Slot state) const override {
    if constexpr (stateful) {
      const auto reader = make_replica(replicas_.size() + 1);
      subject_.merge(*reader, states_[state]);
      return show(subject_.read(*reader));
    } else {
      return show(subject_.read(states_[state]));
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<Replica> make_replica([[maybe_unused]] Writer writer) const {
    if constexpr (stateful) {
      // NOLINTNEXTLINE(modernize-make-unique): this form needs no move.
      return std::unique_ptr<Replica>(new Replica(subject_.make_replica(writer)));
    } else {
      return std::make_unique<Replica>();
    }
  }
  Seen<Edit> list(const EditSet& seen) {
    listed_.clear();
    for (const Made<Edit>& made : edits_) {
      if (seen.contains(made.id)) listed_.push_back(&made);
    }
    return listed_;
  }

  const S& subject_;
  std::vector<std::unique_ptr<Replica>> replicas_;
  std::vector<State> states_;
  std::vector<Made<Edit>> edits_;
  std::vector<const Made<Edit>*> listed_;
};

}  // namespace aunar::sim::detail
