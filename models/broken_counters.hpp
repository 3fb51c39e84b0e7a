#pragma once

// Counters that are wrong on purpose.

#include <aunar/causal/version_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>

namespace aunar::sim::subjects {

enum class NumberMerge { sum, max, keep_left, bottom, average };

/// One number, where a counter needs one for each writer.
template <NumberMerge Merge>
struct OneNumber {
  static constexpr std::string_view type_name = "one-number";
  static auto fields() { return std::tuple(&OneNumber::count); }
  std::int64_t count = 0;

  [[nodiscard]] std::int64_t value() const { return count; }
  OneNumber increment(Writer /*writer*/, std::int64_t amount) {
    count += amount;
    return {Merge == NumberMerge::sum ? amount : count};
  }
  void join(const OneNumber& other) {
    if (Merge == NumberMerge::sum) count += other.count;
    if (Merge == NumberMerge::max) count = std::max(count, other.count);
    if (Merge == NumberMerge::bottom) count = 0;
    if (Merge == NumberMerge::average) count = (count + other.count + 1) / 2;
  }
  bool operator==(const OneNumber&) const = default;
};

/// Its delta should be the writer's running total.
struct DeltaIsIncrement {
  static constexpr std::string_view type_name = "delta-is-increment";
  static auto fields() { return std::tuple(&DeltaIsIncrement::totals); }
  VersionVector totals;

  [[nodiscard]] std::int64_t value() const {
    std::int64_t sum = 0;
    for (const auto& [writer, total] : totals.entries()) sum += static_cast<std::int64_t>(total);
    return sum;
  }
  DeltaIsIncrement increment(Writer writer, std::int64_t amount) {
    totals.join({writer, totals[writer] + amount});
    return {{writer, static_cast<std::uint64_t>(amount)}};
  }
  void join(const DeltaIsIncrement& other) { totals.join(other.totals); }
  bool operator==(const DeltaIsIncrement&) const = default;
};

/// It should count decrements apart from increments.
struct DecrementsInPlace {
  static constexpr std::string_view type_name = "decrements-in-place";
  static auto fields() { return std::tuple(&DecrementsInPlace::totals); }
  std::map<Writer, std::int64_t> totals;

  [[nodiscard]] std::int64_t value() const {
    std::int64_t sum = 0;
    for (const auto& [writer, total] : totals) sum += total;
    return sum;
  }
  DecrementsInPlace increment(Writer writer, std::int64_t amount) { return {{{writer, totals[writer] += amount}}}; }
  DecrementsInPlace decrement(Writer writer, std::int64_t amount) { return increment(writer, -amount); }
  void join(const DecrementsInPlace& other) {
    for (const auto& [writer, total] : other.totals) {
      std::int64_t& held = totals.try_emplace(writer, total).first->second;
      held = std::max(held, total);
    }
  }
  bool operator==(const DecrementsInPlace&) const = default;
};

}  // namespace aunar::sim::subjects
