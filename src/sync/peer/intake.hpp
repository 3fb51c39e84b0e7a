#pragma once

#include "sync/peer/chore.hpp"
#include "sync/peer/passed_over.hpp"

namespace aunar::detail {

/// Stores one session's changes, in order within each document, and counts the fences that have all before them stored.
class Intake {
 public:
  Intake(Incarnation peer, std::string user) noexcept : peer_(peer), user_(std::move(user)) {}

  /// Merges a change, within a `write`, or hands it to the sideline. Says whether it changed the document now.
  bool store(wire::Change& change, Storage& storage, Sideline* sideline, const Limits& limits, PassedOver& passed_over);
  /// Takes the outcomes of what was handed over, and adds the documents that changed.
  void settle(PassedOver& passed_over, std::vector<std::string>& changed);
  void count_fence() noexcept { ++fences_; }

  [[nodiscard]] std::uint64_t fences() const noexcept { return fences_; }
  [[nodiscard]] std::uint64_t fences_stored() const noexcept {
    return aside_.empty() ? fences_ : aside_.front().fences_before;
  }
  [[nodiscard]] bool busy() const noexcept { return !aside_.empty(); }
  [[nodiscard]] bool is_merging(const std::string& document) const { return latest_.contains(document); }
  /// Whether so much waits on the sideline that the peer must wait too.
  [[nodiscard]] bool full() const noexcept;

 private:
  struct Aside {
    std::shared_ptr<Chore> chore;
    std::uint64_t fences_before = 0;
    std::size_t bytes = 0;
  };

  Incarnation peer_;
  std::string user_;
  std::uint64_t fences_ = 0;
  /// Oldest first.
  std::vector<Aside> aside_;
  std::size_t bytes_aside_ = 0;
  /// Each document's last chore among those.
  std::map<std::string, std::shared_ptr<Chore>> latest_;
};

}  // namespace aunar::detail
