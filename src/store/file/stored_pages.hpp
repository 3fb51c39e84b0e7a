#pragma once

#include <aunar/document/timeline.hpp>

#include "store/file/store_file.hpp"

namespace aunar::detail {

/// One document's rows of the table `history`, within a transaction. What it returns has been checked. The first page
/// of any document adds that table.
class StoredPages final : public HistoryPages {
 public:
  /// The name must outlive it.
  StoredPages(StoreFile& file, std::string_view document) noexcept : file_(file), document_(document) {}

  [[nodiscard]] std::vector<HistoryPage> list() override;
  [[nodiscard]] Bytes read(const HistoryPage& page) override;
  void add(const HistoryPage& page, ByteView bytes) override;
  void remove(const HistoryPage& page) override;

  /// The id that its entries, or their start, lead up to, if it has either.
  [[nodiscard]] std::optional<std::uint64_t> end();
  /// It reads no page, and so gets rid of damaged ones too.
  void remove_all_but_checkpoints();
  /// Likewise with those. Says whether there were any pages.
  bool remove_all();
  /// What its pages take in the file.
  [[nodiscard]] std::uint64_t size();

 private:
  [[nodiscard]] std::uint64_t row_checksum(const HistoryPage& page, std::uint64_t content) const;
  [[noreturn]] void refuse();

  StoreFile& file_;
  std::string_view document_;
};

/// The names of the documents that have pages, sorted.
[[nodiscard]] std::vector<std::string> documents_with_pages(StoreFile& file);

}  // namespace aunar::detail
