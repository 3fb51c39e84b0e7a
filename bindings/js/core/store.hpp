#pragma once

#include <aunar/sync/memory_storage.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "memo.hpp"

namespace aunar::bindings {

/// The core's half of JavaScript's `Store`: its documents, whom they write as, and which of them could not be loaded.
class MemoryStore final : public MemoryStorage<> {
 public:
  static constexpr std::string_view noun = "store";

  /// A document that is to be read and edited. Throws the reason if it has been set aside.
  [[nodiscard]] const Document& document(std::string_view name);
  /// The documents that are not empty or set aside, sorted.
  [[nodiscard]] std::vector<std::string> names();

  /// Logs the delta that `mutate` returns, as this store's own, and returns it.
  Delta commit(std::string_view name, FunctionRef<Delta(Document&)> mutate);
  bool merge(std::string_view name, ByteView bytes, Incarnation origin, const Limits& limits) override;
  /// For what changes a document's memo, and not its state.
  void amend(std::string_view name, FunctionRef<void(Document&, Memo&)> change);

  /// From now on, each document's writer is derived from `seed` and its name. The store must hold every dot that those
  /// writers have issued, under its present author, and nobody else may issue more. O(the documents that were opened).
  void write_as(std::string_view seed);
  /// How many dots of those writers it holds. O(the size of all versions).
  [[nodiscard]] std::uint64_t dots_by(std::string_view seed);
  /// A new name ends the seed, and gives each document a new writer.
  void set_author(std::string_view name);
  [[nodiscard]] const std::string& author() const noexcept { return author_; }

  [[nodiscard]] Memo& memo(std::string_view name);
  /// The documents whose memos may have changed since the last call, but for those that are set aside.
  [[nodiscard]] std::vector<std::string> take_amended();
  /// Those to which a change has since brought a conflict whose `was` only their history can give.
  [[nodiscard]] std::vector<std::string> take_lacking();

  /// From now on, it knows when each entry of its log was made.
  void keep_times() noexcept { timed_ = true; }
  [[nodiscard]] std::optional<Time> time_of(std::uint64_t position) const;

  /// The database has more of this document, which cannot be read.
  void set_aside(std::string_view name, const Error& reason) { aside_.emplace(name, reason); }
  /// Why the first of the selected documents that is set aside was.
  [[nodiscard]] std::optional<Error> trouble(const Selection& selection) const;
  void expect_readable(std::string_view name) const;

  /// Every document, whole. Throws if one is set aside.
  [[nodiscard]] Bundle bundle();
  /// Merges all of it or none, and gives the names of the documents that changed. O(their size).
  std::vector<std::string> merge_bundle(const Bundle& bundle);

 private:
  using Names = std::set<std::string, std::less<>>;

  /// For what logs nothing.
  void touch(std::string_view name, FunctionRef<void(Document&)> work);
  void give_writer(std::string_view name);
  /// Follows each new entry of the log.
  void logged(std::string_view name, const Document& document);

  std::string seed_;
  std::string author_;
  /// Each is given a seed's writer only once, since a merge may give it reason to take another.
  Names opened_;
  std::map<std::string, Error, std::less<>> aside_;
  /// A document keeps what merges remove from when it has one.
  std::map<std::string, Memo, std::less<>> memos_;
  Names amended_;
  Names lacking_;
  bool timed_ = false;
  std::map<std::uint64_t, Time> times_;
};

[[nodiscard]] inline Time time_at(std::int64_t milliseconds) { return Time(Time::duration(milliseconds)); }
[[nodiscard]] inline Time time_now() {
  return std::chrono::time_point_cast<Time::duration>(std::chrono::system_clock::now());
}

}  // namespace aunar::bindings
