// Stores in memory, what goes between them and IndexedDB, and the peer protocol.

#include "calls.hpp"

#include <aunar/sync/link_machine.hpp>

namespace aunar::bindings {
namespace {

using Store = Held<MemoryStorage<>>;

/// The origin of the log entries that came from the database, and so need not be written to it.
constexpr Incarnation from_database = 1;
constexpr PeerId the_server = 0;

Json binary_of(ByteView bytes) { return Json::binary({as_chars(bytes).begin(), as_chars(bytes).end()}); }
Json row_of(std::string_view document, ByteView delta) { return {{"document", document}, {"delta", binary_of(delta)}}; }

Json snapshots(MemoryStorage<>& store) {
  Json rows = Json::array();
  for (const auto& [name, version] : store.summary({}).versions) rows.push_back(row_of(name, store.value(name).save()));
  return rows;
}

/// The rows that bring a database from a position in the log to its end.
Json rows_after(MemoryStorage<>& store, std::uint64_t position) {
  if (position < store.extent().start) return snapshots(store);
  Json rows = Json::array();
  for (const LogEntry& entry : store.entries(position, std::numeric_limits<std::size_t>::max())) {
    if (entry.origin != from_database) rows.push_back(row_of(entry.document, entry.delta));
  }
  return rows;
}

/// A link's side of the protocol, through all its connections.
struct Client {
  static constexpr std::string_view noun = "link";

  Client(std::shared_ptr<MemoryStorage<>> kept, Selection chosen, Milliseconds timeout, std::size_t servers)
      : store(std::move(kept)),
        selection(std::move(chosen)),
        protocol(*store, {.resend_after = {}, .heartbeat = timeout / 3, .timeout = timeout}),
        machine(servers) {
    protocol.connect(the_server, selection);  // It refuses a bad selection.
    protocol.disconnect(the_server);
  }

  Json poll(Milliseconds now) {
    const PeerProtocol::Effects effects = protocol.poll(now);
    const PeerStatus status = protocol.status(the_server);
    for (const auto& outgoing : effects.send) machine.add_bytes(outgoing.frame.size(), 0);
    for (const auto& news : effects.presence) machine.hear(news.presence);
    if (status.connected) {
      std::optional<Error> refusal = status.refusal();
      status.synced() && !refusal ? machine.synced(revision()) : machine.syncing(std::move(refusal));
    }
    return {{"send", array_of(effects.send, [](const auto& outgoing) { return binary_of(outgoing.frame); })},
            {"ended", effects.ended.empty() ? Json() : shape_of(std::optional(effects.ended.front().reason))},
            {"changed", !effects.changed.empty()},
            {"wakeAt", effects.wake_at ? Json(effects.wake_at->count()) : Json()}};
  }

  /// Returns how long to wait before the next attempt.
  std::int64_t fail(const Error& error, Milliseconds now) {
    protocol.disconnect(the_server);
    poll(now);
    return machine.failed(error).value_or(Milliseconds()).count();
  }

  [[nodiscard]] std::uint64_t revision() const { return store->extent().end; }

  std::shared_ptr<MemoryStorage<>> store;
  Selection selection;
  PeerProtocol protocol;
  detail::LinkMachine machine;
};

Json shape_of_all(const std::vector<Presence>& all) {
  return array_of(all, [](const Presence& presence) { return shape_of(presence); });
}

}  // namespace

void add_sync_calls() {
  add_call("newStore", [] { return hold<MemoryStorage<>>(); });
  add_close<MemoryStorage<>>("closeStore");
  add_call("documents", [](Store store) {
    Json found = Json::array();
    for (const auto& [name, version] : store->summary({}).versions) {
      if (!store->value(name).empty()) found.push_back(name);
    }
    return found;
  });
  add_call("logEnd", [](Store store) { return store->extent().end; });
  add_call("rowsAfter", [](Store store, Number position) { return rows_after(*store, position.value); });
  add_call("snapshots", [](Store store) { return snapshots(*store); });
  add_call("mergeRow", [](Store store, std::string_view document, ByteView delta) {
    return store->merge(document, delta, from_database, {});
  });

  add_call("newLink",
           [](Store store, const Json& documents, std::string_view prefix, std::int64_t timeout, std::size_t servers) {
             return hold<Client>(store, Selection{chosen_documents(documents), std::string(prefix)},
                                 Milliseconds(timeout), servers);
           });
  add_close<Client>("closeLink");
  add_call("connect", [](Held<Client> client) { client->protocol.connect(the_server, client->selection); });
  add_call("target", [](Held<Client> client) { return client->machine.target(); });
  add_call("fail", [](Held<Client> client, ErrorCode code, std::string_view message, std::int64_t now) {
    return client->fail(Error(code, std::string(message)), Milliseconds(now));
  });
  add_call("status", [](Held<Client> client) { return shape_of(client->machine.status(client->revision())); });
  add_call("presence", [](Held<Client> client, std::string_view document) {
    return shape_of_all(client->machine.presence(document));
  });
  add_call("news", [](Held<Client> client) {
    const auto [presence, status] = client->machine.take_news();
    return Json::array({shape_of_all(presence), status ? shape_of(*status) : Json()});
  });
  add_call("receive", [](Held<Client> client, ByteView frame) {
    client->machine.add_bytes(0, frame.size());
    client->protocol.receive(the_server, frame);
  });
  add_call("poll", [](Held<Client> client, std::int64_t now) { return client->poll(Milliseconds(now)); });
  add_call("setPresence", [](Held<Client> client, std::string_view document, const Json& value) {
    client->protocol.set_presence(document, presence_text(value));
  });
}

}  // namespace aunar::bindings
