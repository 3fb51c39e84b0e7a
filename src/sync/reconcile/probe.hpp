#pragma once

// The two messages of reconciling, as docs/protocol.md describes them.

#include "sync/reconcile/dot_sets.hpp"

#include <string>
#include <vector>

namespace aunar::detail {

// These bound the memory that a peer's probes take, and the work that one of them asks for.
inline constexpr std::size_t max_open_probes = 64;
inline constexpr std::size_t max_probed_ranges = 1024;

/// Asks where the receiver's dots differ from the sender's.
struct Probe {
  enum class Subject : std::uint8_t { version, removals };
  struct Range {
    WriterRange writers;
    /// Whether the receiver is to send its dots of these writers, if they differ.
    bool wants_dots = false;
    Digest digest;
  };

  std::string document;
  Subject subject = Subject::version;
  /// In order, and no writer is in two.
  std::vector<Range> ranges;
};

/// Answers the oldest probe that has had no answer.
struct Findings {
  /// For each of its ranges, 1 if it differs and else 0.
  std::vector<std::uint8_t> differs;
  /// All that were wanted.
  Ranges dots;

  [[nodiscard]] static Findings of(const Probe& probe, const DotSets& ours) {
    Findings findings;
    for (const Probe::Range& range : probe.ranges) {
      const bool differs = ours.digest(range.writers) != range.digest;
      findings.differs.push_back(differs ? 1 : 0);
      if (differs && range.wants_dots) append_within(findings.dots, ours.dots, range.writers);
    }
    return findings;
  }
};

}  // namespace aunar::detail
