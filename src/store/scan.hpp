#pragma once

// Copies a store as of one moment, in transactions so short that writers hardly wait.
//
// Each transaction is a slice. It first reads the log, to learn which documents have changed, and then copies some.
// A document that changes after it was copied is brought up to date. The moment is the slice that leaves none behind.

#include <chrono>

#include "store/live/engine.hpp"

namespace aunar::detail {

/// How much one transaction of a scan may do. A document is never split, so a large one makes its slice longer.
class ScanSlice {
 public:
  void begin();
  /// Counts a document or a record.
  void spend(std::uint64_t bytes) noexcept;
  /// Never before something is spent.
  [[nodiscard]] bool full() const { return has_spent(8); }
  [[nodiscard]] bool has_spent(std::uint64_t eighths) const;
  /// Doubles all further slices. A scan does so when it falls behind the writers, and therefore ends.
  void widen() noexcept;

 private:
  std::uint32_t width_ = 1;
  std::uint64_t spent_ = 0;
  std::chrono::steady_clock::time_point began_;
};

/// Calls `step` in one transaction after another, and lets others in between, until it says that it is done.
void in_slices(Session& session, FunctionRef<bool(ScanSlice&)> step);

/// What a scan copies to. All but `put_away` are called in a transaction, and should only copy to memory.
class Copier {
 public:
  Copier() = default;
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;
  virtual ~Copier() = default;

  /// Copies a document, in place of any earlier copy, and returns how many bytes that took.
  virtual std::uint64_t copy(const Head& head) = 0;
  /// Likewise adds its deltas after this number. It has the same snapshot as at the last `copy`.
  virtual std::uint64_t copy_after(const Head& head, std::uint64_t number) = 0;
  /// Every document is up to date. Copies whatever else is wanted, and says whether this is the moment.
  virtual bool copy_rest(ScanSlice& /*slice*/) { return true; }
  /// Follows each slice, with the store unlocked.
  virtual void put_away() = 0;
};

/// Copies the selected documents. `start` gives a copier that holds nothing. It is called again if the file's history
/// is no longer the one that was copied, as after a restore. Inside a batch, the copy has the batch's changes so far.
void scan(Engine& engine, const Selection& selection, FunctionRef<Copier*()> start);

}  // namespace aunar::detail
