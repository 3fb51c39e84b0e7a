#pragma once

#include "document/history/entries.hpp"
#include "document/state/state.hpp"

namespace aunar::detail {

/// Finds and rebuilds the states of a timeline.
///
/// The pages from the first state on are its **chain**. Each state starts a **leg** of that, which has the changes up
/// to the next. With no such pages, a document that keeps history has one leg: its present state.
class TimelineReader {
 public:
  struct Leg {
    /// Null for the present.
    const HistoryPage* state = nullptr;
    std::uint64_t id = 0;
    /// No time in it is before this.
    Time time;
    std::vector<const HistoryPage*> changes;
  };
  /// A state: of a checkpoint, or else of the chain.
  struct Point {
    std::uint64_t id = 0;
    Time time;
    const HistoryPage* checkpoint = nullptr;
  };

  explicit TimelineReader(const Timeline& timeline);

  [[nodiscard]] const Timeline::Present& present() const noexcept { return present_; }
  /// There are none if history is off.
  [[nodiscard]] const std::vector<Leg>& legs() const noexcept { return legs_; }
  [[nodiscard]] const std::vector<const HistoryPage*>& checkpoints() const noexcept { return checkpoints_; }
  /// The state that was held at the time from which history is kept. Its id is 0 if the document was not yet written.
  [[nodiscard]] Point start() const noexcept { return start_; }
  /// The id of the last entry.
  [[nodiscard]] std::uint64_t end() const noexcept;

  /// Throws as `History` says.
  [[nodiscard]] Point find(std::string_view when) const;
  [[nodiscard]] Document load(const Point& point) const;
  [[nodiscard]] Document load_present() const;
  [[nodiscard]] Document load(const Leg& leg) const { return load_page(leg.state); }
  /// Visits a leg's entries in order, as far as this id.
  void each_entry(const Leg& leg, std::uint64_t last, FunctionRef<void(const PastEntry&)> visit) const;
  /// Likewise for one page, with no time before `floor`.
  void each_entry(const HistoryPage& page, Time floor, FunctionRef<void(const PastEntry&)> visit) const;

 private:
  [[nodiscard]] Document load_page(const HistoryPage* page) const;
  /// The last state of the chain for which `reached` holds, or else its first.
  [[nodiscard]] Point last_where(FunctionRef<bool(const Point&)> reached) const;
  [[nodiscard]] Point find_id(std::uint64_t id) const;
  [[nodiscard]] Point find_time(Time time) const;
  /// The first entry that a log lists, if any.
  [[nodiscard]] std::optional<Point> oldest() const;
  [[noreturn]] void refuse(const std::string& what) const;

  HistoryPages& pages_;
  const Timeline::Present& present_;
  std::vector<Leg> legs_;
  std::vector<const HistoryPage*> checkpoints_;
  Point start_;
};

/// The state of a document that a reader has loaded.
[[nodiscard]] State& state_of(const Document& document) noexcept;

}  // namespace aunar::detail
