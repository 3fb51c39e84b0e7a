// What goes between a store and its database. src/storage/outbox.ts describes a row.

#include "calls.hpp"
#include "store.hpp"

namespace aunar::bindings {
namespace {

Json row_of(std::string_view document, ByteView delta, ByteView memo = {}) {
  Json row{{"document", document}, {"delta", binary_of(delta)}};
  if (!memo.empty()) row["memo"] = binary_of(memo);
  return row;
}

bool is_deleted(MemoryStore& store, std::string_view name) {
  const Document* const document = store.is_shelved(name) ? nullptr : store.readable(name);
  return document != nullptr && detail::is_deleted(document->version());
}

Json snapshot(MemoryStore& store, std::string_view name) {
  const Bytes memo = store.memo(name).encode();
  if (!is_deleted(store, name)) return row_of(name, store.value(name).save(), memo);
  Json row = row_of(name, store.value(name).save());
  row["deleted"] = true;
  return row;
}

Json snapshots(MemoryStore& store) {
  return array_of(store.held_names(), [&](const std::string& name) { return snapshot(store, name); });
}

/// The rows that bring a database from a position in the log to its end.
Json rows_after(MemoryStore& store, std::uint64_t position) {
  Json rows = Json::array();
  if (position < store.extent().start) {
    for (const std::string& name : store.held_names()) {
      if (store.is_unwritten(name, position)) rows.push_back(snapshot(store, name));
    }
    return rows;
  }
  for (const LogEntry& entry : store.entries(position, std::numeric_limits<std::size_t>::max())) {
    if (entry.delta.empty() || store.is_stored(entry.position)) continue;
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
  add_call("heldNames", [](Kept store) { return store->held_names(); });
  add_call("isName", [](std::string_view name) {
    return !name.empty() && name.size() <= max_name_bytes && name.find('\0') == std::string_view::npos;
  });
  add_call("takeMemos", [](Kept store) { return take_memos(*store); });
  add_call("isDeleted", [](Kept store, std::string_view name) { return is_deleted(*store, name); });
  add_call("mergeRow", [](Kept store, std::string_view name, ByteView delta, std::optional<ByteView> memo, bool news) {
    return store->merge_row(name, delta, memo, news);
  });
  add_call("expectReadable", [](Kept store, std::string_view name) { store->expect_readable(name); });
  add_call("setAside", [](Kept store, std::string_view document, ErrorCode code, std::string_view message) {
    store->set_aside(document, Error(code, std::string(message)));
  });
}

}  // namespace aunar::bindings
