#pragma once

#include <aunar/document/timeline.hpp>

#include "document/facts/facts.hpp"

// The bytes of a page of changes. docs/formats.md has their layout.

namespace aunar::detail {

/// One commit. Its views last for the visit that it is shown to.
struct PastEntry {
  std::uint64_t id = 0;
  Time time;
  std::string_view user;
  /// What its delta's envelope holds.
  ByteView body;

  [[nodiscard]] Facts facts(const Limits& limits) const;
};

/// Visits the entries of a page in order. Throws `Error` for bad bytes.
void each_entry(const HistoryPage& page, ByteView bytes, const Limits& limits,
                FunctionRef<void(const PastEntry&)> visit);
/// What reading them expands, unchecked.
[[nodiscard]] std::uint64_t claimed_page_size(const HistoryPage& page, ByteView bytes);

/// Makes one page of many entries. Neighbours differ in a few bytes, so each is written as its difference from the
/// last of its size, a column at a time.
class EntryPacker {
 public:
  /// Ids grow, and times do not fall.
  void add(const PastEntry& entry);
  /// Adds nothing if it has no entry.
  void write_to(HistoryPages& pages) const;

 private:
  HistoryPage page_;
  std::uint64_t count_ = 0;
  std::string user_;
  ByteWriter ids_;
  ByteWriter times_;
  ByteWriter users_;
  ByteWriter sizes_;
  /// By size, end to end.
  std::vector<Bytes> short_bodies_;
  ByteWriter long_bodies_;
};

}  // namespace aunar::detail
