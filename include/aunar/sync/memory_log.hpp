#pragma once

#include <aunar/sync/storage.hpp>

#include <deque>
#include <functional>
#include <map>

namespace aunar {

class Delta;
class Document;

struct MemoryOptions {
  /// Past this, the oldest entries go, and peers that still lack them catch up from their versions.
  std::size_t log_bytes = std::size_t{4} << 20;
  /// For incarnations and writers. It is the system's, if left empty.
  std::function<std::uint64_t()> random;
};

namespace detail {

/// The half of `MemoryStorage` that does not depend on the lattice: the log and the ack table.
class MemoryLog : public Storage {
 public:
  void read(FunctionRef<void()> work) override { work(); }
  void write(FunctionRef<void()> work) override { work(); }
  [[nodiscard]] LogExtent extent() override { return {life_.incarnation, end_ - entries_.size(), end_}; }
  [[nodiscard]] std::vector<LogEntry> entries(std::uint64_t after, std::size_t bytes) override;
  [[nodiscard]] std::uint64_t last_eviction(const Selection& selection) override;
  [[nodiscard]] std::optional<std::uint64_t> ack(AckKey key) override;
  void set_ack(AckKey key, std::uint64_t position) override;
  [[nodiscard]] std::vector<std::string> unsent(const Selection& selection) override;
  bool mark_sent(std::span<const std::string> documents, std::uint64_t position) override;

  /// Empties the log. No state is lost.
  void drop_log() noexcept;

 protected:
  explicit MemoryLog(MemoryOptions options);

  [[nodiscard]] const std::function<std::uint64_t()>& random() const noexcept { return life_.random; }
  void append(std::string_view document, Bytes delta, Incarnation origin);
  [[nodiscard]] bool is_unsent(const std::string& name) const { return unsent_.contains(name); }
  /// For changes from before this log began.
  void mark_unsent(const std::string& name) { unsent_[name] = end_; }
  /// Follows the `append` of each change to a document, with the delta that was `given` if it was a merge. If the
  /// document is deleted, its whole state takes that entry's place, and its earlier entries lose their deltas.
  void erase_if_deleted(std::string_view name, const Document& document, const Delta* given = nullptr);
  /// Leaves a document's entries with no deltas, and adds one more like that.
  void log_eviction(std::string_view name);
  /// `Storage::difference`, for a document.
  [[nodiscard]] std::optional<Bytes> lacking(std::string_view name, const Document& document, ByteView known) const;

 private:
  /// What a copy does not inherit.
  struct Life {
    explicit Life(std::function<std::uint64_t()> source);
    Life(const Life& other) : Life(other.random) {}
    Life& operator=(const Life& other) { return *this = Life(other); }
    Life(Life&&) = default;
    Life& operator=(Life&&) = default;

    std::function<std::uint64_t()> random;
    Incarnation incarnation;
    std::map<AckKey, std::uint64_t> acks;
  };

  void drop_deltas(std::string_view name) noexcept;

  Life life_;
  std::size_t budget_;
  std::deque<LogEntry> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t end_ = 0;
  /// The position of each unsent document's last entry with no origin.
  std::map<std::string, std::uint64_t> unsent_;
  /// The position of each document's last eviction, and the greatest of those.
  std::map<std::string, std::uint64_t, std::less<>> evictions_;
  std::uint64_t last_eviction_ = 0;
};

}  // namespace detail
}  // namespace aunar
