#pragma once

#include "sync/peer/stream.hpp"
#include "sync/peer/terms.hpp"

namespace aunar::detail {

/// Compares each document's state with a peer's, a few at a time. Sync goes by versions, so only this finds two
/// histories that have used the same dots.
class Auditor {
 public:
  /// Throws `Error` (damaged) if they do not answer an audit.
  void take(wire::Fingerprints answer);
  /// Compares what has been answered, and asks for more if the session is `synced`. Documents that are
  /// `left_out` are not. After the last it throws `Error` if any differed (diverged) or never stood still (limit).
  void pump(Storage& storage, const Terms& terms, FunctionRef<bool(const std::string&)> left_out, bool synced,
            OutStream& out);
  [[nodiscard]] bool done() const noexcept { return done_; }

 private:
  struct Turn {
    std::string document;
    int tries = 0;
  };

  void compare(Storage& storage, const wire::Fingerprints& answer);
  void conclude();

  std::optional<std::deque<Turn>> waiting_;
  std::vector<Turn> asked_;
  std::optional<wire::Fingerprints> answer_;
  std::vector<std::string> differing_;
  std::vector<std::string> restless_;
  bool done_ = false;
};

}  // namespace aunar::detail
