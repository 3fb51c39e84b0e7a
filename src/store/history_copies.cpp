#include "store/history_copies.hpp"

namespace aunar::detail {

std::uint64_t HistoryCopies::copy(StoreFile& file, const std::string& document) {
  StoredPages pages(file, document);
  const std::vector<HistoryPage> listed = pages.list();
  auto before = copied_.extract(document);
  std::set<HistoryPage> gone = before ? std::move(before.mapped()) : std::set<HistoryPage>();
  std::vector<Change> added;
  std::uint64_t bytes = 0;
  for (const HistoryPage& page : listed) {
    copied_[document].insert(page);
    if (gone.erase(page) > 0) continue;
    Bytes content = pages.read(page);
    bytes += content.size();
    added.push_back({document, page, std::move(content)});
  }
  for (const HistoryPage& page : gone) fresh_.push_back({document, page, std::nullopt});
  std::ranges::move(added, std::back_inserter(fresh_));
  return bytes;
}

bool HistoryCopies::copy_some(StoreFile& file, ScanSlice& slice) {
  if (Bytes stamp = history_stamp(file); stamp != stamp_) {
    if (std::exchange(stamp_, std::move(stamp))) slice.widen();
    for (const auto& [document, pages] : copied_) doubted_.insert(document);
    for (std::string& document : documents_with_pages(file)) doubted_.insert(std::move(document));
  }
  while (!doubted_.empty() && !slice.full()) slice.spend(copy(file, doubted_.extract(doubted_.begin()).value()));
  return doubted_.empty();
}

void HistoryCopies::put_away(StoreFile& backup) {
  for (const auto& [document, page, bytes] : std::exchange(fresh_, {})) {
    StoredPages pages(backup, document);
    bytes ? pages.add(page, *bytes) : pages.remove(page);
  }
}

}  // namespace aunar::detail
