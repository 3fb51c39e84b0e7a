#pragma once

#include <map>
#include <set>

#include "store/file/stored_pages.hpp"
#include "store/scan.hpp"

namespace aunar::detail {

/// Follows the pages of a store's histories through a scan, for a backup.
class HistoryCopies {
 public:
  /// Brings one document's pages up to date, and returns how many bytes that took.
  std::uint64_t copy(StoreFile& file, const std::string& document);
  /// Goes through all documents if pages may have changed with no delta. Says whether they are now up to date.
  bool copy_some(StoreFile& file, ScanSlice& slice);
  void put_away(StoreFile& backup);

 private:
  struct Change {
    std::string document;
    HistoryPage page;
    /// Without them, the page has gone.
    std::optional<Bytes> bytes;
  };

  std::map<std::string, std::set<HistoryPage>> copied_;
  std::optional<Bytes> stamp_;
  std::set<std::string> doubted_;
  std::vector<Change> fresh_;
};

}  // namespace aunar::detail
