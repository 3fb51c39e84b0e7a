#pragma once

#include <aunar/document/document.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace aunar {

namespace detail {
class Timeline;
}

/// Names a past state: by its entry's id, by a checkpoint's label, or by a time.
class When {
 public:
  // NOLINTBEGIN(google-explicit-constructor): each stands for a state as it is.
  /// An id, a label, an RFC 3339 time, a date, which stands for its start in UTC, or an age such as `3d`.
  template <std::convertible_to<std::string_view> Text>
  When(const Text& text) : text_(std::string_view(text)) {}
  When(std::uint64_t id) : text_(std::to_string(id)) {}
  When(Time time);
  template <class Duration>
  When(std::chrono::sys_time<Duration> time) : When(std::chrono::floor<Time::duration>(time)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

 private:
  std::string text_;
};

/// One commit to a document, made here or merged.
struct HistoryEntry {
  /// Later entries have greater ids. They mean nothing in another store.
  std::uint64_t id = 0;
  /// When this store took it. It is never before the entry before, whatever the clock did.
  Time time;
  /// Who wrote the latest of its changes. A merge can bring those of `others` too.
  std::optional<std::string> author;
  std::vector<std::string> others;
  /// The user whose token a server verified.
  std::optional<std::string> user;
  /// A state with several checkpoints is listed once for each.
  std::optional<std::string> label;
  /// What it changed, sorted. Where the history has only the state and not the change, that is the root.
  std::vector<std::string> paths;

  bool operator==(const HistoryEntry&) const = default;
};

/// The past states of one document, as one store held them. It is a handle, which any thread may use.
///
/// A `When` that is malformed throws `Error` (invalid_input). One that names no state throws not_found, as does a time
/// before the oldest entry.
class History {
 public:
  /// The latest `limit` entries that changed something at or under `path`, newest first. O(the entries that it passes).
  [[nodiscard]] std::vector<HistoryEntry> log(std::string_view path = "", std::size_t limit = SIZE_MAX) const;
  /// A replica of its own in that state, whose edits merge back as a branch's would. About O(size).
  [[nodiscard]] Document at(const When& when) const;
  /// Operations for `Transaction::patch` that lead from one state to the other, or with no `to` to the present.
  [[nodiscard]] Json diff(const When& from, const std::optional<When>& to = std::nullopt,
                          Unit unit = Unit::code_points) const;

 private:
  friend class detail::Timeline;
  using Lender = std::function<void(FunctionRef<void(const detail::Timeline&)>)>;
  explicit History(Lender lend) noexcept : lend_(std::move(lend)) {}

  Lender lend_;
};

}  // namespace aunar
