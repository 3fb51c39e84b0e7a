#include "store/file/archive.hpp"

#include <aunar/codec/envelope.hpp>

#include <algorithm>
#include <set>

#include "document/format/part.hpp"
#include "store/file/checksum.hpp"
#include "sync/log_tier.hpp"

namespace aunar::detail {
namespace {

// SQLite copies a row whole, and takes none above a gigabyte.
constexpr std::size_t part_size = 4 << 20;
// In the table `snapshots`, part 0 is the version. Either this part is a directory, or those from 1 on are the state.
constexpr std::uint64_t directory_part = UINT64_MAX;

/// Numbers the parts from 1.
void split_into_parts(ByteView bytes, FunctionRef<void(std::uint64_t, ByteView)> visit) {
  for (std::size_t at = 0; at < bytes.size(); at += part_size) {
    visit((at / part_size) + 1, bytes.subspan(at, std::min(part_size, bytes.size() - at)));
  }
}

std::uint64_t expanded_weight(ByteView delta) noexcept {
  return std::max<std::uint64_t>(delta.size(), claimed_size(delta)) + log_row_overhead;
}

/// Moves `head` past a row that is yet to be stored.
LogRow next_row(StoreFile& file, Head& head, ByteView delta, std::uint64_t origin) {
  LogRow row{.position = file.count_change(),
             .document = head.id,
             .number = head.point.last + 1,
             .origin = origin,
             .delta = delta};
  row.checksum = log_row_checksum(row);
  head.point = {.last = row.number, .history = history_after(head.point.history, row.checksum)};
  return row;
}

}  // namespace

std::uint64_t expanded_size(const Head& head) noexcept {
  return std::max(head.snapshot_size, head.room > least_log_bytes ? head.room * state_bytes_per_log_byte : 0);
}

void Archive::refuse_snapshot(const Head& head) {
  file_.sql().damaged("the snapshot of \"" + head.name + "\" is missing or does not match its checksum");
}

ByteView Archive::checked_part(const Head& head, Rows& rows, std::uint64_t part) {
  if (!rows.next() || rows.number(0) != checksum(rows.bytes(1), head.id, head.snapshot_at, part)) refuse_snapshot(head);
  return rows.bytes(1);
}

LogRow Archive::checked(const Head& head, Rows& rows, std::uint64_t number) {
  if (const auto row = next_sound_row(rows); row && row->document == head.id && row->number == number) return *row;
  file_.sql().damaged("change " + std::to_string(number) + " of \"" + head.name +
                      "\" is missing or does not match its checksum");
}

Bytes Archive::directory(const Head& head) {
  if (!file_.has(Table::shards)) return {};
  // If a directory has gone missing, so has the state that is then looked for.
  Rows rows = file_.sql().query("SELECT checksum, bytes FROM snapshots WHERE document = ? AND part = -1", head.id);
  if (!rows.next()) return {};
  const ByteView bytes = rows.bytes(1);
  if (rows.number(0) != checksum(bytes, head.id, head.snapshot_at, directory_part)) refuse_snapshot(head);
  return {bytes.begin(), bytes.end()};
}

Bytes Archive::shard(const Head& head, const ListedShard& listed) {
  ByteWriter bytes;
  bytes.reserve(std::min(listed.size, file_.size()));
  Rows rows = file_.sql().query("SELECT bytes FROM shards WHERE document = ? AND checksum = ? ORDER BY part", head.id,
                                listed.checksum);
  while (bytes.size() < listed.size && rows.next()) bytes.raw(rows.bytes(0));
  if (checksum(bytes.view()) != listed.checksum) refuse_snapshot(head);
  return std::move(bytes).take();
}

Bytes Archive::saved_state(const Head& head) {
  return head.snapshot_at == head.point.last && directory(head).empty() ? state(head) : Bytes();
}

void Archive::verify_directory(const Head& head) {
  const Bytes bytes = directory(head);
  if (bytes.empty()) return;
  for (const ListedShard& listed : Directory::decode(bytes).shards) {
    Facts facts;
    facts.decode(shard(head, listed), own_data);
    if (ShardBounds::of(facts) == listed.bounds) continue;
    file_.sql().damaged("the snapshot of \"" + head.name + "\" does not match its directory");
  }
}

void Archive::add_snapshot(const Head& head, EncodedDocument& encoded, std::string_view path) {
  encoded.directory = directory(head);
  if (encoded.directory.empty()) {
    encoded.snapshot = state(head);
    return;
  }
  const Pointer pointer(path);
  for (const ListedShard& listed : Directory::decode(encoded.directory).shards) {
    if (listed.bounds.meets(pointer)) encoded.shards.push_back(shard(head, listed));
  }
}

Bytes Archive::state(const Head& head) {
  ByteWriter state;
  state.reserve(std::min(head.snapshot_size, file_.size()));
  Rows rows =
      file_.sql().query("SELECT checksum, bytes FROM snapshots WHERE document = ? AND part > 0 ORDER BY part", head.id);
  for (std::uint64_t part = 1; state.size() < head.snapshot_size; ++part) state.raw(checked_part(head, rows, part));
  return std::move(state).take();
}

void Archive::each_after(const Head& head, std::uint64_t number, FunctionRef<void(const LogRow&)> visit) {
  Rows rows = file_.sql().query("SELECT * FROM log WHERE document = ? AND number > ? ORDER BY number", head.id, number);
  while (number < head.point.last) visit(checked(head, rows, ++number));
  // That shows a write which the disk lost.
  if (number == head.point.last && rows.next()) file_.sql().damaged("its row for \"" + head.name + "\" is out of date");
}

EncodedDocument Archive::read(const Head& head, bool with_snapshot) {
  EncodedDocument encoded;
  if (head.snapshot_at != 0) {
    Rows rows = file_.sql().query("SELECT checksum, bytes FROM snapshots WHERE document = ? AND part = 0", head.id);
    const ByteView version = checked_part(head, rows, 0);
    encoded.snapshot_version.assign(version.begin(), version.end());
    if (with_snapshot) add_snapshot(head, encoded, "");
  }
  each_after(head, head.snapshot_at,
             [&](const LogRow& row) { encoded.deltas.emplace_back(row.delta.begin(), row.delta.end()); });
  return encoded;
}

std::optional<Document> Archive::load_part(const Head& head, std::string_view path) {
  if (head.snapshot_size == 0 || path.empty()) return std::nullopt;
  EncodedDocument encoded = read(head, false);
  add_snapshot(head, encoded, path);
  Document part = encoded.load(path);
  if (!stands_for_whole(part, path)) return std::nullopt;
  return part;
}

std::optional<std::vector<Delta>> Archive::deltas_since(const Head& head, LogPoint point) {
  if (point.last < head.log_start) return std::nullopt;
  std::vector<Delta> deltas;
  each_after(head, point.last, [&](const LogRow& row) {
    deltas.push_back(Delta::decode(row.delta, own_data));
    point = {.last = row.number, .history = history_after(point.history, row.checksum)};
  });
  if (point != head.point) return std::nullopt;
  return deltas;
}

std::optional<Delta> Archive::lacking(const Head& head, const Version& known, const Version& current) {
  Rows rows = file_.sql().query("SELECT * FROM log WHERE document = ? ORDER BY number DESC", head.id);
  std::uint64_t number = head.point.last;
  return lacking_from_log(known, current, [&]() -> std::optional<Delta> {
    if (number == head.log_start) return std::nullopt;
    return Delta::decode(checked(head, rows, number--).delta, own_data);
  });
}

std::uint64_t Archive::log_size(const Head& head) {
  return file_.sql().number("SELECT sum(length(delta)) FROM log WHERE document = ?", head.id);
}

bool Archive::needs_saving(const Head& head, std::size_t delta_bytes, bool emptied) noexcept {
  const bool fits = delta_bytes + log_row_overhead <= (head.point.last == 0 ? least_log_bytes : head.room);
  return fits ? emptied : head.point.last != 0;
}

SnapshotPlan Archive::plan(const Head& head, std::span<const ByteView> pending, bool in_memory, bool emptied) {
  SnapshotPlan plan;
  Bytes listing = directory(head);
  plan.is_large = !listing.empty();
  if (head.point.last == 0 && pending.size() == 1) {
    // A first delta is the whole state, so it can be the snapshot as it is.
    plan.is_large = claimed_size(pending[0]) >= least_sharded_bytes;
    if (!plan.is_large) plan.state.assign(pending[0].begin(), pending[0].end());
  }
  if (in_memory && listing.empty()) return plan;
  plan.stale = read(head, listing.empty());
  for (const ByteView delta : pending) plan.stale->deltas.emplace_back(delta.begin(), delta.end());
  plan.stale->directory = std::move(listing);
  if (!plan.stale->directory.empty()) plan_shards(head, plan, in_memory, emptied);
  return plan;
}

void Archive::plan_shards(const Head& head, SnapshotPlan& plan, bool in_memory, bool emptied) {
  EncodedDocument& stale = plan.stale.value();
  Directory listing = Directory::decode(stale.directory);
  std::uint64_t logged = 0;
  for (const Bytes& delta : stale.deltas) logged += expanded_weight(delta);
  std::uint64_t all = 0;
  for (const ListedShard& listed : listing.shards) all += listed.expanded_size;
  // To cut a document that is in memory costs about what it does to load half of it.
  if (in_memory && 2 * logged > all) return plan.stale.reset();

  const std::vector<bool> changed = listing.changed_by(stale.deltas);
  std::uint64_t rewritten = stale.directory.size() + stale.snapshot_version.size();
  for (std::size_t i = 0; i < changed.size(); ++i) rewritten += changed[i] ? listing.shards[i].expanded_size : 0;
  if (const std::uint64_t due = rewritten / state_bytes_per_log_byte; logged < due && !emptied) {
    // Each look reads the log again, so the next comes when that has grown by half at least.
    plan.wait = std::max(due - logged, logged / 2);
    return;
  }
  if (in_memory && 2 * rewritten > all) return plan.stale.reset();
  for (std::size_t i = 0; i < changed.size(); ++i) {
    ListedShard& listed = listing.shards[i];
    changed[i] ? stale.shards.push_back(shard(head, listed)) : plan.kept.push_back(std::move(listed));
  }
}

void Archive::append(Head& head, ByteView delta, std::uint64_t origin, bool emptied, const Document* whole,
                     const NextSnapshot* ready) {
  static_cast<void>(file_.sql_to_write());
  const std::uint64_t weight = delta.size() + log_row_overhead;
  if (head.point.last == 0) head.room = least_log_bytes;
  const bool is_large_start = head.point.last == 0 && weight > head.room;
  const bool due = is_large_start || needs_saving(head, delta.size(), emptied);
  NextSnapshot made{.room = due ? 0 : head.room - weight};
  if (due && ready == nullptr) made = plan(head, {&delta, 1}, whole != nullptr, emptied).carry_out(whole);
  const NextSnapshot& next = due && ready != nullptr ? *ready : made;

  const LogRow row = next_row(file_, head, delta, origin);
  if (!next.encoded) {
    head.room = next.room;
    return insert_row(file_, row);
  }
  write_snapshot(head, next);
  // A peer that lacks more than the snapshot's size is better served by the state.
  const std::uint64_t budget = std::min<std::uint64_t>(log_bytes_, std::max(head.snapshot_size, least_log_bytes));
  const bool stays = weight <= budget && !is_large_start;
  // The cut comes first, so that the row can take the pages that it frees.
  head.log_start = row.number - trim_log(file_, head.id, stays ? budget - weight : 0) - (stays ? 1 : 0);
  stays ? insert_row(file_, row) : leave_stub(file_, head.id, origin, std::span(&row.position, 1));
}

void Archive::start_again(Head& head, const Document* deleted, std::uint64_t origin) {
  const Bytes state = deleted != nullptr ? deleted->save() : Bytes();
  const Bytes version = deleted != nullptr ? deleted->version().encode() : Version().encode();
  head.log_start = head.point.last - trim_log(file_, head.id, 0);
  const LogRow row = next_row(file_, head, state, origin);
  write_snapshot(head, {EncodedDocument{.snapshot_version = version, .snapshot = state}, least_log_bytes});
  if (deleted != nullptr) return insert_row(file_, row);
  head.log_start = row.number;
  leave_stub(file_, head.id, origin, std::span(&row.position, 1));
}

void Archive::compact(Head& head, const Document& document) {
  if (head.snapshot_at != head.point.last) {
    write_snapshot(head, SnapshotPlan{.is_large = !directory(head).empty()}.carry_out(&document));
  }
  head.log_start = head.point.last - trim_log(file_, head.id, 0);
}

void Archive::write_snapshot(Head& head, const NextSnapshot& next) {
  head.snapshot_at = head.point.last;
  head.snapshot_size = write_rows(head, next.encoded.value());
  head.room = next.room;
}

std::uint64_t Archive::write_rows(const Head& head, const EncodedDocument& encoded) {
  Database& sql = file_.sql_to_write();
  sql.run("DELETE FROM snapshots WHERE document = ?", head.id);
  const auto write_part = [&](std::uint64_t part, ByteView bytes) {
    sql.run("INSERT INTO snapshots VALUES (?, ?, ?, ?)", head.id, part,
            checksum(bytes, head.id, head.snapshot_at, part), bytes);
  };
  write_part(0, encoded.snapshot_version);
  split_into_parts(encoded.snapshot, write_part);
  if (!encoded.directory.empty()) {
    file_.add(Table::shards);
    write_part(directory_part, encoded.directory);
  }
  return encoded.snapshot.size() + encoded.directory.size() +
         (file_.has(Table::shards) ? write_shards(head, encoded) : 0);
}

/// Leaves just the shards that the directory lists, and returns their size.
std::uint64_t Archive::write_shards(const Head& head, const EncodedDocument& encoded) {
  Database& sql = file_.sql_to_write();
  std::set<std::uint64_t> unlisted;
  for (Rows rows = sql.query("SELECT checksum FROM shards WHERE document = ?", head.id); rows.next();) {
    unlisted.insert(rows.number(0));
  }
  std::set<std::uint64_t> absent;
  std::uint64_t size = 0;
  const Directory listing = encoded.directory.empty() ? Directory() : Directory::decode(encoded.directory);
  for (const ListedShard& listed : listing.shards) {
    if (unlisted.erase(listed.checksum) == 0) absent.insert(listed.checksum);
    size += listed.size;
  }
  for (const std::uint64_t sum : unlisted)
    sql.run("DELETE FROM shards WHERE document = ? AND checksum = ?", head.id, sum);
  for (const Bytes& fresh : encoded.shards) {
    const std::uint64_t sum = checksum(fresh);
    if (absent.erase(sum) == 0) continue;
    split_into_parts(fresh, [&](std::uint64_t part, ByteView bytes) {
      sql.run("INSERT INTO shards VALUES (?, ?, ?, ?)", head.id, sum, part, bytes);
    });
  }
  if (!absent.empty()) refuse_snapshot(head);
  return size;
}

}  // namespace aunar::detail
