#pragma once

// Registers that are wrong on purpose.

#include <aunar/causal/version_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace aunar::sim::subjects {

enum class StampFault { no_tie_break, clock_goes_back };

template <StampFault Fault>
struct BrokenLatest {
  static constexpr std::string_view type_name = "broken-latest";
  static auto fields() { return std::tuple(&BrokenLatest::stamp, &BrokenLatest::author, &BrokenLatest::held); }
  std::uint64_t stamp = 0;
  Writer author = 0;
  std::optional<std::string> held;

  [[nodiscard]] std::optional<std::string> value() const { return held; }
  BrokenLatest set(Writer writer, const std::string& value, std::uint64_t now) {
    return *this = {Fault == StampFault::clock_goes_back ? now : std::max(now, stamp + 1), writer, value};
  }
  void join(const BrokenLatest& other) {
    if (Fault == StampFault::no_tie_break ? other.stamp > stamp : other > *this) *this = other;
  }
  auto operator<=>(const BrokenLatest&) const = default;
};

/// One clock for all its values, where each needs its own. Once two values share it, a write that saw only one of them
/// can no longer replace that one.
struct OneClockRegister {
  static constexpr std::string_view type_name = "one-clock-register";
  static auto fields() { return std::tuple(&OneClockRegister::clock, &OneClockRegister::held); }
  VersionVector clock;
  std::set<std::string> held;

  [[nodiscard]] std::vector<std::string> values() const { return {held.begin(), held.end()}; }
  OneClockRegister set(Writer writer, const std::string& value) {
    std::ignore = clock.increment(writer);
    held = {value};
    return *this;
  }
  void join(const OneClockRegister& other) {
    if (clock != other.clock && clock.dominates(other.clock)) return;
    if (clock != other.clock && other.clock.dominates(clock)) held.clear();
    held.insert(other.held.begin(), other.held.end());
    clock.join(other.clock);
  }
  bool operator==(const OneClockRegister&) const = default;
};

/// A write that both sides hold should be kept once.
struct DuplicatingRegister {
  using Write = std::pair<VersionVector, std::string>;
  static constexpr std::string_view type_name = "duplicating-register";
  static auto fields() { return std::tuple(&DuplicatingRegister::writes); }
  std::vector<Write> writes;

  [[nodiscard]] std::vector<std::string> values() const {
    std::set<std::string> distinct;
    for (const auto& [clock, value] : writes) distinct.insert(value);
    return {distinct.begin(), distinct.end()};
  }
  DuplicatingRegister set(Writer writer, const std::string& value) {
    VersionVector later;
    for (const auto& [clock, old] : writes) later.join(clock);
    std::ignore = later.increment(writer);
    writes = {{later, value}};
    return *this;
  }
  void join(const DuplicatingRegister& other) {
    std::vector<Write> all = writes;
    all.insert(all.end(), other.writes.begin(), other.writes.end());
    writes = all;
    std::erase_if(writes, [&](const Write& write) {
      return std::ranges::any_of(
          all, [&](const Write& rival) { return rival.first != write.first && rival.first.dominates(write.first); });
    });
    std::ranges::sort(writes, [](const Write& a, const Write& b) { return a.first.entries() < b.first.entries(); });
  }
  bool operator==(const DuplicatingRegister&) const = default;
};

}  // namespace aunar::sim::subjects
