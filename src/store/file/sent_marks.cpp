#include "store/file/sent_marks.hpp"

#include <set>

#include "store/file/log.hpp"
#include "store/file/records.hpp"

namespace aunar::detail {
namespace {

constexpr std::size_t marks_read_at_once = 1024;

std::string mark_key(std::string_view document) { return std::string("aunar.sent ").append(document); }

}  // namespace

bool SentMarks::only_peers_wrote_after(LogPoint point, const Head& head) {
  if (point.last >= head.point.last || point.last < head.log_start) return point == head.point;
  Rows rows =
      file_.sql().query("SELECT * FROM log WHERE document = ? AND number > ? ORDER BY number", head.id, point.last);
  while (const std::optional<LogRow> row = next_sound_row(rows)) {
    if (row->origin == 0) return false;
    point = {.last = row->number, .history = history_after(point.history, row->checksum)};
  }
  return point == head.point;
}

bool SentMarks::is_sent(const Head& head) {
  if (head.point.last == 0) return true;
  const auto unsaved = unsaved_.find(head.name);
  if (unsaved != unsaved_.end() && only_peers_wrote_after(unsaved->second, head)) return true;
  LogPoint point;
  try {
    if (const Bytes mark = peek_record(file_, mark_key(head.name)); !mark.empty()) {
      ByteReader in(mark);
      point = {.last = in.varint(), .history = in.fixed64()};
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) throw;
  }
  return only_peers_wrote_after(point, head);
}

std::vector<std::string> SentMarks::unsent(const Selection& selection) {
  std::vector<std::string> names;
  for (std::string last;;) {
    const std::vector<Head> heads = catalogue_.list(selection, last, marks_read_at_once, true);
    for (const Head& head : heads) {
      // Nothing is known of a document whose row is damaged, which comes with no id.
      if (head.id == 0 || !is_sent(head)) names.push_back(head.name);
    }
    if (heads.size() < marks_read_at_once) return names;
    last = heads.back().name;
  }
}

bool SentMarks::mark(std::span<const std::string> documents, std::uint64_t position) {
  std::set<std::uint64_t> written_since;
  const auto note = [&](const LogRow& row) {
    if (row.origin == 0) written_since.insert(row.document);
    return true;
  };
  try {
    if (position > file_.row().log_end || !each_row_after(file_, position, note)) return false;
  } catch (const StorageDamage&) {
    return false;
  }
  for (const std::string& document : documents) {
    try {
      const Head head = catalogue_.find(document);
      if (!written_since.contains(head.id) && !is_sent(head)) unsaved_[document] = head.point;
    } catch (const StorageDamage&) {  // NOLINT(bugprone-empty-catch): whoever reads the document is told.
    }
  }
  return true;
}

void SentMarks::save() {
  for (const auto& [document, point] : unsaved_) write(document, point);
}

void SentMarks::keep_through(Head& head, FunctionRef<void()> cut) {
  const bool was_sent = is_sent(head);
  const std::uint64_t log_start = head.log_start;
  cut();
  if (!was_sent || head.log_start == log_start) return;
  unsaved_.erase(head.name);
  write(head.name, head.point);
}

void SentMarks::forget(const Head& head) {
  unsaved_.erase(head.name);
  write(head.name, head.point);
}

void SentMarks::write(std::string_view document, LogPoint point) {
  ByteWriter mark;
  mark.varint(point.last);
  mark.fixed64(point.history);
  write_record(file_, mark_key(document), mark.view());
}

}  // namespace aunar::detail
