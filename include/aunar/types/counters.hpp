#pragma once

#include <aunar/causal/version_vector.hpp>
#include <aunar/lattice/lattice_map.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace aunar {

// Each counter keeps running totals for each of its w writers, for good. `value` costs O(1), the edits O(log w), and
// `join` and `difference` O(log w) for each total that they are given.
//
// An edit returns its delta. It throws `Error` if the amount is negative (invalid_input), or if the value would
// overflow (limit). Joins never fail, so concurrent edits can overflow together: then `value` throws (limit).

/// A counter that only grows. Concurrent increments add up.
class GCounter {
 public:
  static constexpr std::string_view type_name = "g-counter";

  [[nodiscard]] std::int64_t value() const;
  [[nodiscard]] GCounter increment(Writer writer, std::int64_t amount = 1);

  void join(const GCounter& other) { added_.join(other.added_); }
  [[nodiscard]] GCounter difference(const GCounter& known) const;
  bool operator==(const GCounter&) const = default;

  void write(ByteWriter& out) const { added_.write(out); }
  [[nodiscard]] static GCounter read(ByteReader& in);

 private:
  VersionVector added_;
};

/// An up-down counter. Concurrent increments and decrements add up, and it can go below zero.
class PNCounter {
 public:
  static constexpr std::string_view type_name = "pn-counter";

  [[nodiscard]] std::int64_t value() const;
  [[nodiscard]] PNCounter increment(Writer writer, std::int64_t amount = 1);
  [[nodiscard]] PNCounter decrement(Writer writer, std::int64_t amount = 1);

  void join(const PNCounter& other);
  [[nodiscard]] PNCounter difference(const PNCounter& known) const;
  bool operator==(const PNCounter&) const = default;

  void write(ByteWriter& out) const;
  [[nodiscard]] static PNCounter read(ByteReader& in);

 private:
  friend class BoundedCounter;
  VersionVector added_;
  VersionVector taken_;
};

/// A counter that never goes below zero at any replica (after Balegas and others). An increment gives its writer the
/// right to decrement as much, and a writer can hand rights to another. Rights belong to the writer, so keep it for as
/// long as it has any.
///
/// It also keeps a total for each pair of writers that has made a transfer. The delta of a decrement or a transfer
/// carries the totals that its rights came from, so that it can arrive before they do.
class BoundedCounter {
 public:
  static constexpr std::string_view type_name = "bounded-counter";

  /// The sum of all writers' rights.
  [[nodiscard]] std::int64_t value() const { return totals_.value(); }
  /// How much `writer` may decrement or transfer, as far as this replica knows.
  [[nodiscard]] std::int64_t rights(Writer writer) const;

  [[nodiscard]] BoundedCounter increment(Writer writer, std::int64_t amount = 1);
  /// These two also throw `Error` (limit) if `amount` is more than the writer's rights.
  [[nodiscard]] BoundedCounter decrement(Writer writer, std::int64_t amount = 1);
  [[nodiscard]] BoundedCounter transfer(Writer writer, Writer to, std::int64_t amount);

  void join(const BoundedCounter& other);
  [[nodiscard]] BoundedCounter difference(const BoundedCounter& known) const;
  bool operator==(const BoundedCounter&) const = default;

  void write(ByteWriter& out) const;
  [[nodiscard]] static BoundedCounter read(ByteReader& in);

 private:
  void expect_rights(Writer writer, std::int64_t amount) const;
  /// All that these writers have gained, spent and given, and the same for those whose gifts they needed.
  [[nodiscard]] BoundedCounter accounts(std::vector<Writer> writers) const;

  PNCounter totals_;
  /// For each giver, how much it has given to each other writer.
  LatticeMap<Writer, VersionVector> given_;
};

}  // namespace aunar
