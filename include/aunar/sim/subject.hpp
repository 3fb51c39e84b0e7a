#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/lattice/difference.hpp>
#include <aunar/sim/random.hpp>
#include <aunar/sim/seen.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace aunar::sim {

/// The only source of choice for one edit. The simulator records each choice, to replay it and to shrink it towards 0,
/// so let 0 stand for the simplest case.
class Turn {
 public:
  /// Choices come from `given`, then from `seed`, or are 0 if that is. They are added to `record`, if there is one.
  Turn(Writer writer, bool adds, std::span<const std::size_t> given, std::uint64_t seed,
       std::vector<std::size_t>* record = nullptr) noexcept
      : writer_(writer), adds_(adds), seeded_(seed != 0), given_(given), random_(seed), record_(record) {}

  /// Who edits: 1 at the first replica, 2 at the second, and so on.
  [[nodiscard]] Writer writer() const noexcept { return writer_; }
  /// Whether to add (insert, increment, enable) or to take away. `Options::additions` sets how often it is true.
  [[nodiscard]] bool adds() const noexcept { return adds_; }
  /// From 0 to `bound` - 1, or 0 if `bound` is. Small bounds make edits collide, which is what finds bugs.
  std::size_t below(std::size_t bound) {
    std::size_t choice = seeded_ ? random_.below(bound) : 0;
    if (taken_ < given_.size() && bound != 0) choice = given_[taken_] % bound;
    ++taken_;
    if (record_ != nullptr) record_->push_back(choice);
    return choice;
  }

 private:
  Writer writer_;
  bool adds_;
  bool seeded_;
  std::span<const std::size_t> given_;
  std::size_t taken_ = 0;
  Random random_;
  std::vector<std::size_t>* record_;
};

namespace detail {
template <class S>
struct ReplicaType {
  using Type = typename S::State;
};
template <class S>
  requires requires { typename S::Replica; }
struct ReplicaType<S> {
  using Type = typename S::Replica;
};
}  // namespace detail

/// What a subject edits and reads: its `Replica` if it has one, else its `State`.
template <class S>
using ReplicaOf = typename detail::ReplicaType<S>::Type;

/// Tells the simulator how to use a lattice. Its functions are const or static, and deterministic.
///
///     using State = …;                            // The lattice.
///     using Edit = …;                             // A movable record of one edit.
///     Edit draw(Turn&);                           // Or draw(Turn&, const Replica&, Seen<Edit>).
///     State apply(Replica&, const Edit&, Writer); // Edits, and returns the delta. It may take `Edit&`, to add notes.
///     Read read(const Replica&);                  // What a user sees: numbers, strings, JSON, or containers of them.
///     std::string describe(const Edit&);          // For reports, such as "add milk".
///
/// Optional, and advised, since replicas can agree on a wrong answer:
///
///     Read expected(Seen<Edit>);                  // The specification: what a replica that saw these must read.
///     std::string check(const Replica&, Seen<Edit>);  // Any other rule. Returns what is wrong, or "".
///
/// Deltas overtake each other, so a replica may have seen an edit but not all that the edit saw. `expected` and `check`
/// are used only where there is no such gap, unless the subject has `static constexpr bool specifies_gaps = true`.
///
/// Optional, where a replica is more than its state (it has a clock, an undo history, listeners):
///
///     using Replica = …;                          // It need not copy or move.
///     Replica make_replica(Writer);
///     State state(const Replica&);
///     void merge(Replica&, const State&);
///
/// An exception from any of these, or from the lattice, is a failure.
template <class S>
concept Subject = Storable<typename S::State> && std::movable<typename S::Edit> &&
                  requires(const S& subject, ReplicaOf<S>& replica, typename S::Edit& edit, Writer writer) {
                    { subject.apply(replica, edit, writer) } -> std::same_as<typename S::State>;
                    { subject.read(replica) } -> std::equality_comparable;
                    { subject.describe(edit) } -> std::convertible_to<std::string>;
                  };

}  // namespace aunar::sim
