// What goes between a store and its database. src/outbox.ts describes a row.

#include "calls.hpp"
#include "store.hpp"

namespace aunar::bindings {
namespace {

/// The origin of the log entries that came from the database, and so need not be written to it.
constexpr Incarnation from_database = 1;

Json row_of(std::string_view document, ByteView delta, ByteView memo = {}) {
  Json row{{"document", document}, {"delta", binary_of(delta)}};
  if (!memo.empty()) row["memo"] = binary_of(memo);
  return row;
}

Json snapshot(MemoryStore& store, std::string_view name) {
  return row_of(name, store.value(name).save(), store.memo(name).encode());
}

Json snapshots(MemoryStore& store) {
  Json rows = Json::array();
  for (const auto& [name, version] : store.summary({}).versions) rows.push_back(snapshot(store, name));
  return rows;
}

/// The rows that bring a database from a position in the log to its end.
Json rows_after(MemoryStore& store, std::uint64_t position) {
  if (position < store.extent().start) return snapshots(store);
  Json rows = Json::array();
  for (const LogEntry& entry : store.entries(position, std::numeric_limits<std::size_t>::max())) {
    if (entry.origin == from_database) continue;
    rows.push_back(row_of(entry.document, entry.delta));
    if (const auto time = store.time_of(entry.position)) rows.back()["time"] = time->time_since_epoch().count();
  }
  return rows;
}

/// A row that changes no state, for each memo that has changed since the last call.
Json take_memos(MemoryStore& store) {
  Json rows = Json::array();
  for (const std::string& name : store.take_amended()) {
    if (const auto memo = store.memo(name).take()) rows.push_back(row_of(name, Delta().encode(), *memo));
  }
  return rows;
}

}  // namespace

void add_row_calls() {
  using Kept = Held<MemoryStore>;
  add_call("logEnd", [](Kept store) { return store->extent().end; });
  add_call("keepTimes", [](Kept store) { store->keep_times(); });
  add_call("rowsAfter", [](Kept store, Number position) { return rows_after(*store, position.value); });
  add_call("snapshot", [](Kept store, std::string_view name) { return snapshot(*store, name); });
  add_call("snapshots", [](Kept store) { return snapshots(*store); });
  add_call("takeMemos", [](Kept store) { return take_memos(*store); });
  add_call("mergeRow", [](Kept store, std::string_view document, ByteView delta) {
    return store->merge(document, delta, from_database, {});
  });
  add_call("mergeMemo", [](Kept store, std::string_view name, ByteView bytes) {
    store->amend(name, [&](Document& document, Memo& memo) { memo.join(bytes, document); });
  });
  add_call("setAside", [](Kept store, std::string_view document, ErrorCode code, std::string_view message) {
    store->set_aside(document, Error(code, std::string(message)));
  });
}

}  // namespace aunar::bindings
