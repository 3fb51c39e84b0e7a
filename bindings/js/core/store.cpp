#include "store.hpp"

#include <aunar/document/timeline.hpp>

#include <cstring>

#include "calls.hpp"

namespace aunar::bindings {
namespace {

/// Each document has a writer of its own, so that no dot, and so no cursor, means something in two of them.
Writer writer_of(std::string_view seed, std::string_view name) {
  const Digest digest = Digest::of(as_bytes(std::string(seed).append("/").append(name)));
  Writer writer = 0;
  std::memcpy(&writer, digest.bytes.data(), sizeof writer);
  return writer;
}

/// Throws what merging `part` into `document` would.
void try_part(Document document, const Bundle::Part& part) {
  if (!part.base.empty() && !document.version().covers(Version::decode(part.base))) {
    throw Error(
        ErrorCode::missing_base,
        "the bundle holds changes since a version that this store does not have. Merge the earlier bundles first");
  }
  document.merge(Delta::decode(part.state));
}

}  // namespace

const Document& MemoryStore::document(std::string_view name) {
  expect_readable(name);
  const Document& document = value(name);
  if (!opened_.emplace(name).second) return document;
  if (!author_.empty()) touch(name, [&](Document& opened) { opened.set_author(author_); });
  if (!seed_.empty()) give_writer(name);
  return document;
}

std::vector<std::string> MemoryStore::names() {
  std::vector<std::string> found;
  for (const auto& [name, version] : summary({}).versions) {
    if (!value(name).empty() && !aside_.contains(name)) found.push_back(name);
  }
  return found;
}

Delta MemoryStore::commit(std::string_view name, FunctionRef<Delta(Document&)> mutate) {
  Delta made;
  Document* changed = nullptr;
  change(name, [&](Document& document) { return made = mutate(*(changed = &document)); });
  if (made.empty()) return made;
  Memo& known = memo(name);
  if (known.add_writer(changed->writer())) amended_.emplace(name);
  if (known.follow(*changed)) amended_.emplace(name);
  logged(name, *changed);
  return made;
}

bool MemoryStore::merge(std::string_view name, ByteView bytes, Incarnation origin, const Limits& limits) {
  bool changed = false;
  amend(name, [&](Document& document, Memo& /*memo*/) {
    changed = MemoryStorage::merge(name, bytes, origin, limits);
    if (changed) logged(name, document);
  });
  return changed;
}

void MemoryStore::amend(std::string_view name, FunctionRef<void(Document&, Memo&)> change) {
  Memo& known = memo(name);
  touch(name, [&](Document& document) {
    change(document, known);
    if (known.follow(document)) amended_.emplace(name);
  });
}

void MemoryStore::write_as(std::string_view seed) {
  seed_ = seed;
  for (const std::string& name : opened_) give_writer(name);
}

std::uint64_t MemoryStore::dots_by(std::string_view seed) {
  std::uint64_t dots = 0;
  for (const auto& [name, version] : summary({}).versions) {
    const Writer writer = writer_of(seed, name);
    for (const DotRange& range : value(name).version()) dots += range.first.writer == writer ? range.length : 0;
  }
  return dots;
}

void MemoryStore::set_author(std::string_view name) {
  detail::check_author(name);
  if (name == author_) return;
  author_ = name;
  seed_.clear();
  for (const std::string& opened : opened_) touch(opened, [&](Document& document) { document.set_author(name); });
}

Memo& MemoryStore::memo(std::string_view name) {
  if (const auto found = memos_.find(name); found != memos_.end()) return found->second;
  touch(name, [](Document& document) { detail::keep_removed(document); });
  return memos_[std::string(name)];
}

std::vector<std::string> MemoryStore::take_amended() {
  std::vector<std::string> names;
  for (const std::string& name : std::exchange(amended_, {})) {
    if (!aside_.contains(name)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> MemoryStore::take_lacking() {
  const auto lacks = [](const Conflict& conflict) { return conflict.kind == ConflictKind::removed && !conflict.was; };
  std::vector<std::string> names;
  for (const std::string& name : std::exchange(lacking_, {})) {
    if (!aside_.contains(name) && std::ranges::any_of(value(name).conflicts(), lacks)) names.push_back(name);
  }
  return names;
}

std::optional<Time> MemoryStore::time_of(std::uint64_t position) const {
  const auto found = times_.find(position);
  return found == times_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Error> MemoryStore::trouble(const Selection& selection) const {
  for (const auto& [name, reason] : aside_) {
    if (selection.contains(name)) return reason;
  }
  return std::nullopt;
}

Bundle MemoryStore::bundle() {
  if (!aside_.empty()) expect_readable(aside_.begin()->first);
  Bundle bundle;
  for (const auto& [name, version] : summary({}).versions) bundle.parts[name].state = value(name).save();
  return bundle;
}

std::vector<std::string> MemoryStore::merge_bundle(const Bundle& bundle) {
  for (const auto& [name, part] : bundle.parts) {
    expect_readable(name);
    try {
      try_part(value(name), part);
    } catch (const Error& error) {
      throw Error(error.code(), "in the document \"" + name + "\": " + error.what());
    }
  }
  std::vector<std::string> changed;
  for (const auto& [name, part] : bundle.parts) {
    if (merge(name, part.state, 0, {})) changed.push_back(name);
  }
  return changed;
}

void MemoryStore::expect_readable(std::string_view name) const {
  if (const auto found = aside_.find(name); found != aside_.end()) throw Error(found->second);
}

void MemoryStore::touch(std::string_view name, FunctionRef<void(Document&)> work) {
  change(name, [&](Document& document) {
    work(document);
    return Delta();
  });
}

void MemoryStore::give_writer(std::string_view name) {
  touch(name, [&](Document& document) { detail::write_as(document, writer_of(seed_, name)); });
}

void MemoryStore::logged(std::string_view name, const Document& document) {
  if (detail::lacks_removed(document)) lacking_.emplace(name);
  if (!timed_) return;
  times_.erase(times_.begin(), times_.upper_bound(extent().start));
  times_[extent().end] = time_now();
}

void add_store_calls() {
  using Kept = Held<MemoryStore>;
  add_call("newStore", [] { return hold<MemoryStore>(); });
  add_close<MemoryStore>("closeStore");
  add_call("documents", [](Kept store) { return store->names(); });
  add_call("writeAs", [](Kept store, std::string_view seed) { store->write_as(seed); });
  add_call("dotsBy", [](Kept store, std::string_view seed) { return store->dots_by(seed); });
  add_call("bundle", [](Kept store) { return store->bundle().encode(); });
  add_call("mergeBundle", [](Kept store, ByteView bundle) { return store->merge_bundle(Bundle::decode(bundle)); });
  add_call("setStoreAuthor", [](Kept store, std::string_view name) { store->set_author(name); });
}

}  // namespace aunar::bindings
