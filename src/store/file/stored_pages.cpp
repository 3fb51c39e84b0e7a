#include "store/file/stored_pages.hpp"

#include "store/file/checksum.hpp"

namespace aunar::detail {
namespace {

constexpr auto checkpoint_kind = static_cast<std::uint64_t>(HistoryPage::Kind::checkpoint);

std::uint64_t kind_number(const HistoryPage& page) noexcept { return static_cast<std::uint64_t>(page.kind); }

std::uint64_t time_number(const HistoryPage& page) noexcept {
  return static_cast<std::uint64_t>(page.time.time_since_epoch().count());
}

}  // namespace

std::uint64_t StoredPages::row_checksum(const HistoryPage& page, std::uint64_t content) const {
  return checksum(as_bytes(document_), page.last, kind_number(page), page.first, checksum(as_bytes(page.label)),
                  time_number(page), page.weight, content);
}

void StoredPages::refuse() {
  file_.sql().damaged("a page of the history of \"" + std::string(document_) +
                      "\" is missing or does not match its checksum");
}

std::vector<HistoryPage> StoredPages::list() {
  std::vector<HistoryPage> pages;
  if (!file_.has(Table::history)) return pages;
  Rows rows = file_.sql().query(
      "SELECT last, kind, first, label, time, weight, content, checksum FROM history "
      "WHERE document = ? ORDER BY last, kind",
      document_);
  // Ids have no gaps here, which shows that no page is missing.
  std::optional<std::uint64_t> reached;
  while (rows.next()) {
    HistoryPage page{.last = rows.number(0),
                     .kind = static_cast<HistoryPage::Kind>(rows.number(1)),
                     .first = rows.number(2),
                     .label = std::string(rows.text(3)),
                     .time = Time(std::chrono::milliseconds(static_cast<std::int64_t>(rows.number(4)))),
                     .weight = rows.number(5)};
    if (rows.number(7) != row_checksum(page, rows.number(6))) refuse();
    if (page.kind == HistoryPage::Kind::changes && reached != page.first - 1) refuse();
    if (page.kind != HistoryPage::Kind::checkpoint) reached = page.last;
    pages.push_back(std::move(page));
  }
  return pages;
}

Bytes StoredPages::read(const HistoryPage& page) {
  const std::string_view label = page.label;
  Rows rows = file_.sql().query(
      "SELECT checksum, bytes FROM history WHERE (document, last, kind, first, label) = (?, ?, ?, ?, ?)", document_,
      page.last, kind_number(page), page.first, label);
  if (!rows.next()) refuse();
  const ByteView bytes = rows.bytes(1);
  if (rows.number(0) != row_checksum(page, checksum(bytes))) refuse();
  return {bytes.begin(), bytes.end()};
}

void StoredPages::add(const HistoryPage& page, ByteView bytes) {
  file_.add(Table::history);
  const std::uint64_t content = checksum(bytes);
  file_.sql_to_write().run("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", document_, page.last,
                           kind_number(page), page.first, std::string_view(page.label), time_number(page), page.weight,
                           content, row_checksum(page, content), bytes);
}

void StoredPages::remove(const HistoryPage& page) {
  file_.sql_to_write().run("DELETE FROM history WHERE (document, last, kind, first, label) = (?, ?, ?, ?, ?)",
                           document_, page.last, kind_number(page), page.first, std::string_view(page.label));
}

std::optional<std::uint64_t> StoredPages::end() {
  if (!file_.has(Table::history)) return std::nullopt;
  Rows rows = file_.sql().query("SELECT last FROM history WHERE document = ? AND kind != ? ORDER BY last DESC LIMIT 1",
                                document_, checkpoint_kind);
  return rows.next() ? std::optional(rows.number(0)) : std::nullopt;
}

void StoredPages::remove_all_but_checkpoints() {
  if (end())
    file_.sql_to_write().run("DELETE FROM history WHERE document = ? AND kind != ?", document_, checkpoint_kind);
}

bool StoredPages::remove_all() {
  if (!file_.has(Table::history) || file_.sql().number("SELECT 1 FROM history WHERE document = ?", document_) == 0)
    return false;
  file_.sql_to_write().run("DELETE FROM history WHERE document = ?", document_);
  return true;
}

std::uint64_t StoredPages::size() {
  if (!file_.has(Table::history)) return 0;
  return file_.sql().number("SELECT sum(length(bytes)) FROM history WHERE document = ?", document_);
}

std::vector<std::string> documents_with_pages(StoreFile& file) {
  std::vector<std::string> names;
  if (!file.has(Table::history)) return names;
  for (Rows rows = file.sql().query("SELECT DISTINCT document FROM history ORDER BY document"); rows.next();) {
    names.emplace_back(rows.text(0));
  }
  return names;
}

}  // namespace aunar::detail
