#pragma once

#include "sync/peer/feed.hpp"
#include "sync/peer/intake.hpp"

namespace aunar::detail {

/// Both sides of the capability `want`, in one session: single documents that sync ahead of the others.
///
/// Each side states its version, and the other's feed sends what that lacks. If the asker had something to send, it
/// asks again, and the second answer shows that it has been stored.
class Wants {
 public:
  /// What a turn works with.
  struct Turn {
    PollView& view;
    const Terms& terms;
    OutStream& out;
    Feed& feed;
    const Intake& intake;
    PassedOver& passed_over;
  };
  /// An exchange that is over, whether or not the document could sync.
  struct Ended {
    std::string document;
    std::uint64_t ticket = 0;
    /// Where the log ended when it began.
    std::uint64_t position = 0;
  };

  /// Starts an exchange, unless this document has one or too many have. With no `ticket` nobody waits for it, and it is
  /// not worth sending a large version.
  void start(const std::string& document, std::uint64_t ticket, std::uint64_t position);
  [[nodiscard]] bool asking() const noexcept { return !asked_.empty(); }

  /// These throw `Error` (damaged) for one that is out of turn.
  void take(wire::Want want);
  void take(wire::Have have);
  /// How many wants have come, and how many of those may be answered.
  [[nodiscard]] std::uint64_t taken() const noexcept { return taken_; }
  void release(std::uint64_t count) noexcept { released_ = count; }

  /// Before the feed's `pump`: gives it the documents whose versions have come.
  void prepare(const Turn& turn);
  /// After it: speaks of those that it has dealt with.
  [[nodiscard]] std::vector<Ended> finish(const Turn& turn);

 private:
  enum class Stage { to_ask, asked, answered, sending, confirming, confirmed };
  struct Exchange {
    Stage stage = Stage::to_ask;
    /// The peer's, or once the feed has that, ours.
    Bytes version;
    /// Of a want that came, its number.
    std::uint64_t ticket = 0;
    std::uint64_t position = 0;
  };

  std::map<std::string, Exchange> asked_;
  std::map<std::string, Exchange> answering_;
  std::uint64_t taken_ = 0;
  std::uint64_t released_ = 0;
};

}  // namespace aunar::detail
