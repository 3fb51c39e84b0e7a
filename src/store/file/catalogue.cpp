#include "store/file/catalogue.hpp"

#include <aunar/error.hpp>
#include <aunar/store/store.hpp>

#include <algorithm>
#include <utility>

#include "store/file/checksum.hpp"

namespace aunar::detail {
namespace {

// To look through fewer documents than this for conflicts takes no time that an index would save.
constexpr std::uint64_t least_indexed_documents = 1024;

std::uint64_t head_checksum(const Head& head) {
  return checksum(as_bytes(head.name), head.id, checksum(as_bytes(head.type)), head.log_start, head.snapshot_at,
                  head.point.last, head.point.history, head.snapshot_size, head.room,
                  std::uint64_t{head.may_have_conflicts});
}

/// Release 1.0 writes 0 or 1 there, and reads any other number as 1. So a count can stand in it, under a check of its
/// own. One of 0 makes the number negative.
std::uint64_t conflicts_column(const Head& head) {
  if (!head.may_have_conflicts) return 0;
  if (!head.conflicts || *head.conflicts > UINT32_MAX) return 1;
  const std::uint64_t check = (checksum({}, head.point.history, *head.conflicts) >> 33) | 1;
  return ((*head.conflicts == 0 ? ~check : check) << 32) | *head.conflicts;
}

}  // namespace

Head Catalogue::read(const Rows& row) {
  Head head{.id = row.number(0),
            .name = std::string(row.text(1)),
            .type = std::string(row.text(2)),
            .log_start = row.number(3),
            .snapshot_at = row.number(4),
            .point = {.last = row.number(5), .history = row.number(6)},
            .snapshot_size = row.number(7),
            .room = row.number(8),
            .may_have_conflicts = row.number(9) != 0};
  if (row.number(10) != head_checksum(head)) {
    file_.sql().damaged("row " + std::to_string(head.id) + " of its documents does not match its checksum");
  }
  head.conflicts = row.number(9) & UINT32_MAX;
  if (conflicts_column(head) != row.number(9)) head.conflicts.reset();
  return head;
}

Head Catalogue::find(std::string_view name) {
  if (Rows rows = file_.sql().query("SELECT * FROM documents WHERE name = ?", name); rows.next()) {
    Head head = read(rows);
    if (head.name != name) file_.sql().damaged("its index of names leads to the wrong document");
    return head;
  }
  // A damaged name must not read as an empty document.
  if (!index_checked_) check_index();
  return {.name = std::string(name)};
}

void Catalogue::expect_all_names(std::uint64_t sum) {
  if (sum != file_.row().names) file_.sql().damaged("a document is missing from it");
}

void Catalogue::check_index() {
  std::uint64_t names = 0;
  // This looks each name up as `find` does, and so leaves out those that damage to the index has hidden.
  Rows rows = file_.sql().query("SELECT name FROM documents WHERE name IN (SELECT CAST(name AS TEXT) FROM documents)");
  while (rows.next()) names += checksum(rows.bytes(0));
  expect_all_names(names);
  index_checked_ = true;
}

Head Catalogue::find(std::uint64_t id) {
  Rows rows = file_.sql().query("SELECT * FROM documents WHERE id = ?", id);
  if (!rows.next()) file_.sql().damaged("row " + std::to_string(id) + " of its documents is missing");
  return read(rows);
}

std::vector<Head> Catalogue::list(const Selection& selection) {
  if (selection != Selection()) return list(selection, {}, SIZE_MAX);
  std::vector<Head> heads;
  std::uint64_t names = 0;
  for (Rows rows = file_.sql().query("SELECT * FROM documents ORDER BY name"); rows.next();) {
    names += checksum(as_bytes(heads.emplace_back(read(rows)).name));
  }
  expect_all_names(names);
  std::erase_if(heads, [](const Head& head) { return head.evicted(); });
  return heads;
}

std::vector<Head> Catalogue::list(const Selection& selection, std::string_view name, std::size_t count,
                                  bool past_damage) {
  std::vector<Head> heads;
  const auto add = [&](std::string_view document, FunctionRef<Head()> checked) {
    try {
      if (Head head = checked(); head.id != 0 && !head.evicted()) heads.push_back(std::move(head));
    } catch (const StorageDamage&) {
      if (!past_damage) throw;
      heads.push_back({.name = std::string(document)});
    }
  };
  if (!selection.documents.empty()) {
    // A long selection is listed in many calls, and is mostly in order already.
    std::vector<std::string_view> named(selection.documents.begin(), selection.documents.end());
    if (!std::ranges::is_sorted(named)) std::ranges::sort(named);
    for (auto next = std::ranges::upper_bound(named, name); next != named.end() && heads.size() < count;
         next = std::upper_bound(next, named.end(), *next)) {
      if (next->starts_with(selection.prefix)) add(*next, [&] { return find(*next); });
    }
    return heads;
  }
  if (!index_checked_) check_index();
  const std::string_view first = std::max<std::string_view>(name, selection.prefix);
  for (Rows rows = file_.sql().query("SELECT * FROM documents WHERE name >= ? ORDER BY name", first);
       heads.size() < count && rows.next();) {
    const std::string_view found = rows.text(1);
    if (!found.starts_with(selection.prefix)) break;
    if (found != name) add(found, [&] { return read(rows); });
  }
  return heads;
}

void Catalogue::each_conflicted(std::string_view prefix, FunctionRef<bool(const Head&)> visit) {
  Rows rows =
      file_.sql().query("SELECT * FROM documents WHERE may_have_conflicts > 0 AND name >= ? ORDER BY name", prefix);
  while (rows.next() && rows.text(1).starts_with(prefix) && visit(read(rows))) {
  }
}

void Catalogue::enrol(Head& head) {
  check_document_name(head.name);
  head.id = file_.sql_to_write().number("SELECT max(id) FROM documents") + 1;
  file_.count_name(checksum(as_bytes(head.name)));
}

void Catalogue::write(const Head& head) {
  if (head.id >= least_indexed_documents && !std::exchange(conflicts_indexed_, true)) file_.index_conflicts();
  file_.sql_to_write().run(
      "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT (id) DO UPDATE SET "
      "(type, log_start, snapshot_at, last, history, snapshot_size, room, may_have_conflicts, checksum) = "
      "(?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
      head.id, std::string_view(head.name), std::string_view(head.type), head.log_start, head.snapshot_at,
      head.point.last, head.point.history, head.snapshot_size, head.room, conflicts_column(head), head_checksum(head));
}

}  // namespace aunar::detail
