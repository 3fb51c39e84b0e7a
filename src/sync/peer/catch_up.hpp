#pragma once

#include "sync/peer/passed_over.hpp"
#include "sync/peer/poll_view.hpp"
#include "sync/peer/terms.hpp"
#include "sync/reconcile/prober.hpp"

namespace aunar::detail {

/// The documents that a peer cannot be sent from the log. Each gets its difference from the peer's version, in its own
/// time, while the log goes on for the others.
class CatchUp {
 public:
  /// Is given a document's difference, or nothing if the peer lacks nothing, and the log's entries that came after it.
  using Sender = FunctionRef<void(const std::string&, std::optional<Bytes>, std::vector<Bytes>)>;

  explicit CatchUp(const Terms& terms) : asks_(terms.can(wire::inquire)), reconciles_(terms.can(wire::reconcile)) {}

  /// With no version, the peer will be asked for it.
  void add(const std::string& document, std::optional<Bytes> known = std::nullopt);
  /// The peer has given only a digest of its version, and will be probed for the rest.
  void add_abridged(const std::string& document) { abridged_.insert(document); }
  /// It starts afresh from this version, and goes ahead of the others.
  void add_first(const std::string& document, Bytes known);
  void remove(const std::string& document);
  /// Removes those that are no longer shared, unless they go first.
  void keep_only(const NameSet& shared);
  [[nodiscard]] bool has(const std::string& document) const;
  /// Takes over a log entry if its document is here, and says whether it was.
  bool absorbs(const LogEntry& entry, std::size_t most_bytes);

  /// Whether an inquiry awaits its answer, which `take` is given.
  [[nodiscard]] bool asking() const noexcept { return asking_; }
  void take(Summary versions, const Summary& abridged);
  /// Throws as `Prober::take` does.
  void take(const Findings& findings) { prober_.take(findings); }

  /// Sends what this poll has time and room for, and gives `failed` the documents that could not be read.
  void pump(PollView& view, OutStream& out, PassedOver& passed_over, Sender send,
            FunctionRef<void(const std::string&)> failed);
  /// Whether another `pump` would do something.
  [[nodiscard]] bool can_go_on(const OutStream& out) const noexcept;
  [[nodiscard]] bool empty() const noexcept {
    return !asking_ && unasked_.empty() && abridged_.empty() && probed_.empty() && known_.empty() && slow_.empty() &&
           working_.empty();
  }

 private:
  struct Work {
    std::shared_ptr<Chore> chore;
    /// The entries that may have come too late for the chore. If they were not all kept, the document starts again.
    std::vector<Bytes> later;
    std::size_t later_bytes = 0;
    bool again = false;
    /// Whether its difference has been looked at for removals that the peer may have.
    bool checked = false;
  };
  /// Runs a step on one document, which is removed if that fails.
  using Attempt = FunctionRef<void(const std::string&, FunctionRef<void()>)>;

  /// Takes one out that goes first, or else any.
  [[nodiscard]] std::map<std::string, Bytes>::node_type take_next(std::map<std::string, Bytes>& waiting) const;
  void inquire(OutStream& out);
  void probe_versions(PollView& view, Attempt attempt);
  [[nodiscard]] bool can_probe_more() const noexcept;
  [[nodiscard]] bool starts_probing_removals(const std::string& document, Work& work, const Limits& limits);
  [[nodiscard]] bool is_ready(const std::string& document, const Work& work) const noexcept {
    return work.chore->done && !prober_.is_busy(document);
  }

  // A document goes through these in order. Only one with a large version comes to the middle two. Only one that is
  // slow to read, or whose removals are worth probing, comes to the last two.
  std::set<std::string> unasked_;
  std::set<std::string> asked_;
  std::set<std::string> abridged_;
  /// Each has the chore that reads our own version, until the prober has been given that.
  std::map<std::string, std::shared_ptr<Chore>> probed_;
  std::map<std::string, Bytes> known_;
  std::map<std::string, Bytes> slow_;
  std::map<std::string, Work> working_;
  std::set<std::string> first_;
  Prober prober_;
  bool asks_;
  bool reconciles_;
  bool asking_ = false;
};

}  // namespace aunar::detail
