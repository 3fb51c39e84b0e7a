#pragma once

#include "sync/peer/poll_view.hpp"
#include "sync/peer/stream.hpp"

namespace aunar::detail {

/// The versions that a peer was told only the digests of. They are kept as they were, whatever their documents do
/// meanwhile, to answer its probes from.
class Abridged {
 public:
  /// Keeps the large versions of an answer, and puts their digests in their place.
  void abridge(wire::Versions& answer);
  /// The peer has no more to probe.
  void clear() noexcept;

  /// Throws `Error` (damaged) if too many are open, or its document's version was not abridged.
  void take(Probe probe);
  /// Answers what this poll has time and room for.
  void answer(PollView& view, OutStream& out);
  [[nodiscard]] std::optional<Milliseconds> wake_at() const noexcept { return wake_at_; }

 private:
  struct Kept {
    DotSets version;
    /// As of the first probe of them. A replica only ever removes more, so they stay true of it.
    std::optional<DotSets> removals;
  };

  /// Null while its document is being read.
  [[nodiscard]] const DotSets* sets_for(const Probe& probe, PollView& view);

  std::map<std::string, Kept> kept_;
  std::deque<Probe> probes_;
  /// For the first of those.
  std::shared_ptr<Chore> reading_;
  std::optional<Milliseconds> wake_at_;
};

}  // namespace aunar::detail
