#pragma once

#include <aunar/sim/failure.hpp>
#include <aunar/sim/world.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace aunar::sim::detail {

/// Thrown to end a run. It is not a `std::exception`, since those are the subject's.
struct Broken {
  Law law;
  std::vector<Evidence> evidence;
  /// Whether the states that should be equal read alike, which makes for a poor report.
  bool hidden = false;
};

/// Checks the laws of a lattice on the states that a run has reached. Each check throws `Broken` if its law fails.
class Laws {
 public:
  /// The slots below this are its own.
  static constexpr Slot first_free_slot = 4;

  explicit Laws(World& world);

  /// With `origins`, which says where the state in each slot came from, failures carry their evidence.
  void explain_with(const std::vector<std::string>* origins) noexcept { origins_ = origins; }

  /// Inflation, and that the delta has the edit's effect.
  void check_edit(Slot before, Slot delta, Slot after);
  /// Idempotence, the bottom and the round trip.
  void check_one(Slot a);
  /// Commutativity.
  void check_two(Slot a, Slot b);
  /// Associativity.
  void check_three(Slot a, Slot b, Slot c);
  /// Differences and versions, if the lattice has them. These lean on join, so check its own laws first.
  void check_extras(Slot a, Slot b);
  /// That two replicas which have seen the same edits hold equal states. `a_bytes` is the encoding of `a`.
  void check_same(Slot a, const Bytes& a_bytes, Slot b);

 private:
  struct Term {
    std::string_view label;
    Slot slot;
  };

  void join(Slot into, Slot left, Slot right);
  void check_difference(Slot a, Slot b, Slot both, Slot lacked);
  /// Demands that the last two terms are equal. The others are what they were made from.
  void expect_equal(Law law, std::initializer_list<Term> terms) const;
  [[noreturn]] void fail(Law law, std::initializer_list<Term> terms) const;

  World& world_;
  const std::vector<std::string>* origins_ = nullptr;
};

}  // namespace aunar::sim::detail
