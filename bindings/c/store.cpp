// Stores, and the links that sync them.

#include "boundary.hpp"
#include "common/links.hpp"

using namespace aunar;
using namespace aunar::bindings;

namespace {

Registry<Store>& stores() { return registry<Store>("store"); }
Registry<Link>& links() { return registry<Link>("link"); }

void set_option(LinkOptions& options, const std::string& name, const Json& value) {
  if (name == "token") {
    value.get_to(options.token);
  } else if (name == "ca_file") {
    options.ca_file = value.get<std::string>();
  } else if (name == "key_file") {
    options.mailbox.key = Key::load(value.get<std::string>());
  } else if (name == "documents") {
    options.selection.documents = chosen_documents(value);
  } else if (name == "prefix") {
    value.get_to(options.selection.prefix);
  } else if (name == "timeout_ms") {
    options.timeout = Milliseconds(std::clamp(value.get<std::int64_t>(), std::int64_t{0}, std::int64_t{UINT32_MAX}));
  } else if (name == "poll_ms") {
    options.mailbox.poll = Milliseconds(value.get<std::int64_t>());
  } else {
    throw Error(ErrorCode::invalid_input, "a link has no option '" + name + "'");
  }
}

void set_option(StoreOptions& options, const std::string& name, const Json& value) {
  if (name != "author") throw Error(ErrorCode::invalid_input, "a store has no option '" + name + "'");
  value.get_to(options.author);
}

template <class Options>
Options options_of(const char* text, const std::string& owner) {
  const Json given = text == nullptr ? Json::object() : json_of(text);
  if (!given.is_object()) throw Error(ErrorCode::invalid_input, "a " + owner + "'s options must be a JSON object");
  Options options;
  for (const auto& [name, value] : given.items()) {
    try {
      set_option(options, name, value);
    } catch (const Json::type_error&) {
      throw Error(ErrorCode::invalid_input, "the option '" + name + "' has a value of the wrong type");
    }
  }
  return options;
}

LinkOptions link_options(const char* text) { return options_of<LinkOptions>(text, "link"); }

}  // namespace

aunar_status aunar_store_open(const char* file, aunar_open_mode mode, aunar_store* store) {
  return aunar_store_open_with(file, mode, nullptr, store);
}

aunar_status aunar_store_open_with(const char* file, aunar_open_mode mode, const char* options, aunar_store* store) {
  return guarded([&] {
    required(store) = {};
    auto chosen = options_of<StoreOptions>(options, "store");
    chosen.mode = enum_of(mode, OpenMode::read_only);
    store->id = stores().add(std::make_shared<Store>(Store::open(text_of(file), chosen)));
  });
}

void aunar_store_close(aunar_store store) { stores().close(store.id); }

aunar_status aunar_store_document(aunar_store store, const char* name, aunar_document* document) {
  return guarded([&] {
    required(document) = {};
    document->id = documents().add(std::make_shared<AnyDocument>(*stores()[store.id], text_of(name)));
  });
}

aunar_status aunar_store_documents(aunar_store store, aunar_buffer* json) {
  return guarded(json, [&] { return dump(stores()[store.id]->documents()); });
}

aunar_status aunar_store_refresh(aunar_store store) {
  return guarded([&] { stores()[store.id]->refresh(); });
}

aunar_status aunar_store_backup(aunar_store store, const char* file) {
  return guarded([&] { stores()[store.id]->backup(text_of(file)); });
}

aunar_status aunar_store_keep_history(aunar_store store, const char* keep, const char* prefix) {
  return guarded([&] { stores()[store.id]->keep_history(text_of(keep), text_of(prefix)); });
}

aunar_status aunar_store_history_policies(aunar_store store, aunar_buffer* json) {
  return guarded(json, [&] { return dump(stores()[store.id]->history_policies()); });
}

aunar_status aunar_connect(aunar_store store, const char* target, const char* options, aunar_link* link) {
  return guarded([&] {
    required(link) = {};
    link->id = links().add(shared_anywhere(connect(*stores()[store.id], text_of(target), link_options(options))));
  });
}

aunar_status aunar_sync_once(aunar_store store, const char* target, const char* options) {
  return guarded([&] { sync_once(*stores()[store.id], text_of(target), link_options(options)); });
}

aunar_status aunar_link_wait(aunar_link link, uint32_t timeout_ms) {
  return guarded([&] {
    const auto held = links()[link.id];
    if (!held->wait(Milliseconds(timeout_ms)))
      throw held->status().error.value_or(Error(ErrorCode::io, "the link did not sync in time"));
  });
}

aunar_status aunar_link_status(aunar_link link, aunar_buffer* json) {
  return guarded(json, [&] { return dump(shape_of(links()[link.id]->status())); });
}

aunar_status aunar_link_history(aunar_link link, const char* document, uint32_t timeout_ms, aunar_history* history) {
  return guarded([&] {
    required(history) = {};
    history->id = histories().add(
        std::make_shared<History>(links()[link.id]->history(text_of(document), Milliseconds(timeout_ms))));
  });
}

void aunar_link_close(aunar_link link) { links().close(link.id); }
