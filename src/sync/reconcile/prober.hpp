#pragma once

#include "sync/reconcile/probe.hpp"

#include <deque>
#include <map>

namespace aunar::detail {

/// Learns a peer's dots from our own, for several documents at once. It probes ranges of writers, and splits each that
/// differs until few of our writers are in it. So it ends whatever the peer answers, after about log32 n round trips.
class Prober {
 public:
  /// The document must not be here. `limits` bound what the peer may send for it in all.
  void start(const std::string& document, Probe::Subject subject, DotSets ours, const Limits& limits);
  void remove(const std::string& document) { comparisons_.erase(document); }

  /// The next probe to send, if one is due.
  [[nodiscard]] std::optional<Probe> next();
  /// Throws `Error`: damaged if they do not answer the oldest open probe, or limit.
  void take(const Findings& findings);

  [[nodiscard]] bool is_busy(const std::string& document) const noexcept;
  /// Ends a comparison that is here and no longer busy. Of a version, it gives the peer's. Of removals, it gives those
  /// of ours that the peer was found to have alike.
  [[nodiscard]] std::optional<Ranges> finish(const std::string& document);

 private:
  /// Our writers from `begin` to `end` are those in it.
  struct Part {
    WriterRange writers;
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool is_small() const noexcept;
  };
  struct Comparison {
    Probe::Subject subject = Probe::Subject::version;
    DotSets ours;
    Writers writers;
    /// What is not yet known, in order. The first `probed` are in the open probe.
    std::vector<Part> parts;
    std::size_t probed = 0;
    /// In no order.
    Ranges theirs;
    /// How many more ranges the peer may send.
    std::size_t room = 0;

    [[nodiscard]] bool wants_dots(const Part& part) const noexcept;
    void split(const Part& part, std::vector<Part>& out) const;
    void take(const Findings& findings);
  };

  std::map<std::string, Comparison> comparisons_;
  /// The documents of the open probes, oldest first.
  std::deque<std::string> open_;
};

}  // namespace aunar::detail
