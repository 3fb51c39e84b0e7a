#pragma once

// A store derives its writers from seeds: the one in its own row, and its salts. So it can tell its writers from
// others'. A document that it has evicted lacks dots of its writers, and so adds its `Seeds::generation` to each seed.

#include <aunar/document/document.hpp>
#include <aunar/sync/selection.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "store/file/store_file.hpp"

namespace aunar::detail {

/// Each document has a writer of its own, so that no dot, and so no cursor, means something in two of them. So has each
/// author, who changes only the lower half of the bits.
[[nodiscard]] Writer derive_writer(std::uint64_t seed, std::string_view document, std::string_view author);
/// Whether `derive_writer` gives this one for some author.
[[nodiscard]] bool is_derived(Writer writer, std::uint64_t seed, std::string_view document);
/// Has a document write under a name, as a writer that was derived for that name.
void write_as(Document& document, std::string_view author, Writer writer);

/// The seeds that a file has written with, within a transaction.
///
/// A file that has lost its lease cannot tell a reboot from being a copy, so it takes its earlier seed for its own. It
/// gives a seed up once a merge brings new dots of it, since some other file must have made those.
class Seeds {
 public:
  explicit Seeds(StoreFile& file) noexcept : file_(file) {}

  [[nodiscard]] bool owns(Writer writer, std::string_view document);
  /// It costs nothing if the seed is known.
  void remember(std::uint64_t seed);
  /// Takes note of a change with these `dots` to a document that had the `known` ones, and whose own replica writes
  /// with `seed`. Says whether it has dots of the file's present seed, which means that the lease was wrong.
  bool take_in(std::string_view document, const Version& dots, const Version& known, std::uint64_t seed);

  /// How often a document has been evicted.
  [[nodiscard]] std::uint64_t generation(std::string_view document);
  /// Notes that the log's last position is a document's eviction.
  void count_eviction(std::string_view document);
  /// As `Storage::last_eviction`.
  [[nodiscard]] std::uint64_t last_eviction(const Selection& selection);

 private:
  /// The latest last.
  const std::vector<std::uint64_t>& earlier();
  void save(const std::vector<std::uint64_t>& seeds);

  StoreFile& file_;
  std::vector<std::uint64_t> earlier_;
  /// `StoreRow::records` when they were read.
  std::uint64_t records_ = 0;
  /// Of any document, and `StoreRow::records` when that was read.
  std::uint64_t last_eviction_ = 0;
  std::uint64_t evictions_read_at_ = 0;
};

/// Release 1.0 must not open such a file: it would go on with a document's old writer, and use its dots again.
[[nodiscard]] bool has_evicted(StoreFile& file);

}  // namespace aunar::detail
