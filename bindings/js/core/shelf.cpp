// The documents of a store that are in its database and not in memory, and which have reached a peer.

#include "calls.hpp"
#include "store.hpp"

namespace aunar::bindings {
namespace {

/// Nothing for bytes that are no version.
std::optional<Version> version_in(ByteView bytes) {
  try {
    return Version::decode(bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void MemoryStore::learn(const std::string& name, ByteView version, bool empty, bool sent, bool news) {
  if (held_.contains(name)) {
    sent = sent && std::ranges::equal(value(name).version().encode(), version);
  } else {
    detail::check_document_name(name);
    if (!version_in(version)) version = {};
    const auto [found, is_new] = shelved_.try_emplace(name);
    Shelved& shelved = found->second;
    if (is_new || !std::ranges::equal(shelved.version, version)) news ? log_stub(name) : mark_unsent(name);
    shelved.version.assign(version.begin(), version.end());
    shelved.empty = empty;
  }
  if (sent) MemoryLog::mark_sent({&name, 1}, UINT64_MAX);
}

void MemoryStore::start_loading(const std::string& name) {
  loading_ = std::move(shelved_[name]);
  shelved_.erase(name);
  hold(name);
}

void MemoryStore::finish_loading(const std::string& name) {
  const Shelved was = std::exchange(loading_, {}).value_or(Shelved());
  const Version expected = version_in(was.version).value_or(Version());
  const Version loaded = value(name).version();
  if (!loaded.covers(expected)) {
    set_aside(name, Error(ErrorCode::damaged, "the database lacks some rows of '" + name + "'"));
  } else if (!expected.covers(loaded)) {
    log_stub(name);
  }
  if (was.writer != 0 && !aside_.contains(name)) {
    touch(name, [&](Document& document) {
      if (!author_.empty()) document.set_author(author_);
      detail::write_as(document, was.writer);
    });
    hold(name).opened = true;
  }
  chores_.resume(name);
}

std::vector<std::string> MemoryStore::idle(std::uint64_t position) const {
  std::map<std::uint64_t, const std::string*> by_use;
  for (const auto& [name, holding] : held_) {
    if (holding.users > 0 || holding.logged > position) continue;
    if (!aside_.contains(name) && !amended_.contains(name) && !lacking_.contains(name))
      by_use[holding.last_use] = &name;
  }
  std::vector<std::string> found;
  found.reserve(by_use.size());
  for (const auto& [use, name] : by_use) found.push_back(*name);
  return found;
}

void MemoryStore::shelve(const std::string& name) {
  const Document& document = value(name);
  if (!document.version().empty()) {
    shelved_[name] = {document.version().encode(), document.empty(), hold(name).opened ? document.writer() : 0};
  }
  held_.erase(name);
  unload(name);
}

bool MemoryStore::is_unwritten(std::string_view name, std::uint64_t position) const {
  const auto found = held_.find(name);
  return found != held_.end() && found->second.changed > position;
}

void MemoryStore::forget(const std::string& name) {
  if (const auto found = held_.find(name); found != held_.end() && found->second.users > 0)
    throw Error(ErrorCode::misuse, "a document that is in use cannot be evicted");
  shelved_.erase(name);
  held_.erase(name);
  aside_.erase(name);
  amended_.erase(name);
  lacking_.erase(name);
  unload(name);
  seed_.clear();
  log_eviction(name);
  MemoryLog::mark_sent({&name, 1}, UINT64_MAX);
  chores_.resume(name);
}

bool MemoryStore::mark_sent(std::span<const std::string> documents, std::uint64_t position) {
  for (const std::string& name : documents) {
    if (!is_unsent(name)) continue;
    MemoryLog::mark_sent({&name, 1}, position);
    if (!is_unsent(name)) sent_.push_back(name);
  }
  return true;
}

Summary MemoryStore::summary(const Selection& selection) {
  Summary summary = MemoryStorage::summary(selection);
  const auto selected = detail::NameSet::of(selection);
  for (const auto& [name, shelved] : shelved_) {
    if (selected.contains(name)) summary.versions[name] = shelved.version;
  }
  return summary;
}

void MemoryStore::log_stub(const std::string& name) { append(name, {}, 0); }

void add_shelf_calls() {
  using Kept = Held<MemoryStore>;
  using Name = std::string_view;
  add_call("learn", [](Kept store, Name name, ByteView version, bool empty, bool sent, bool news) {
    store->learn(std::string(name), version, empty, sent, news);
  });
  add_call("isShelved", [](Kept store, Name name) { return store->is_shelved(name); });
  add_call("startLoading", [](Kept store, Name name) { store->start_loading(std::string(name)); });
  add_call("finishLoading", [](Kept store, Name name) {
    store->finish_loading(std::string(name));
    store->expect_readable(name);
  });
  add_call("idle", [](Kept store, Number position) { return store->idle(position.value); });
  add_call("shelve", [](Kept store, Name name) { store->shelve(std::string(name)); });
  add_call("isUnwritten", [](Kept store, Name name, Number after) { return store->is_unwritten(name, after.value); });
  add_call("evict", [](Kept store, Name name) { store->forget(std::string(name)); });
  add_call("isUnsent", [](Kept store, Name name) { return store->is_unsent(std::string(name)); });
  add_call("takeSent", [](Kept store) { return store->take_sent(); });
}

}  // namespace aunar::bindings
