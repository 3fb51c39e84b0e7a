#include "store/live/engine.hpp"

#include <algorithm>

#include "document/format/part.hpp"
#include "store/at_exit.hpp"
#include "store/file/checksum.hpp"
#include "store/value_layout.hpp"

namespace aunar::detail {

Engine::Engine(const std::filesystem::path& path, const StoreOptions& options, bool must_be_new)
    : session_(path, options, must_be_new),
      catalogue_(session_.file()),
      archive_(session_.file(), options.log_bytes),
      cached_documents_(options.cached_documents) {}

std::shared_ptr<Slot> Engine::slot(std::string_view name) {
  std::shared_ptr<Slot> slot;
  session_.locked([&] {
    if (const auto found = slots_.find(name); found != slots_.end()) {
      slot = found->second;
      return;
    }
    check_document_name(name);
    if (slots_.size() >= crowded_at_) make_room();
    slot = std::make_shared<Slot>();
    slot->name = name;
    slots_.emplace(name, slot);
  });
  return slot;
}

void Engine::make_room() {
  std::vector<decltype(slots_)::iterator> unused;
  for (auto entry = slots_.begin(); entry != slots_.end(); ++entry) {
    if (entry->second.use_count() == 1) unused.push_back(entry);
  }
  // Unloading a quarter at once, and waiting longer when many are in use, spreads the cost of this search.
  const std::size_t kept = std::min(unused.size(), cached_documents_ - cached_documents_ / 4);
  const std::size_t in_use = slots_.size() - unused.size();
  std::ranges::sort(unused, std::greater(), [](auto entry) { return entry->second->used; });
  for (std::size_t i = kept; i < unused.size(); ++i) slots_.erase(unused[i]);
  crowded_at_ = std::max(cached_documents_, cached_documents_ + in_use + in_use / 4);  // The sum can wrap.
}

std::size_t Engine::unload_idle(std::chrono::milliseconds idle) {
  std::size_t left = 0;
  session_.locked([&] {
    const auto now = std::chrono::steady_clock::now();
    std::erase_if(slots_, [&](const auto& entry) {
      return entry.second.use_count() == 1 &&
             std::chrono::duration_cast<std::chrono::milliseconds>(now - entry.second->used) >= idle;
    });
    left = slots_.size();
  });
  return left;
}

void Engine::post(const Slot& slot, Call call) {
  if (slot.uncommitted) return session_.post_if_committed(std::move(call));
  session_.post(std::move(call));
}

void Engine::tell_followers(Slot& slot, const Delta& delta, bool replaces) {
  for (const auto& follower : slot.followers) {
    if (const auto tell = follower.lock()) post(slot, (*tell)(delta, replaces));
  }
}

Document& Engine::follow(Slot& slot, const Head& head) {
  slot.used = std::chrono::steady_clock::now();
  const bool spoiled = slot.heard && !slot.uncommitted;
  if (!slot.live) {
    slot.live.emplace(archive_.load(head), [this, &slot](Call call) { post(slot, std::move(call)); });
  } else if (spoiled) {
    replace(slot, archive_.load(head), head.mark != slot.heard);
    slot.heard.reset();
  } else if (slot.mark != head.mark) {
    catch_up(slot, head);
  }
  slot.mark = head.mark;
  slot.live->make_up_for_missed_events();
  return slot.live->document();
}

void Engine::catch_up(Slot& slot, const Head& head) {
  Document& document = slot.live->document();
  std::optional<std::vector<Delta>> deltas = archive_.deltas_since(head, slot.mark);
  if (!deltas) {
    Document stored = archive_.load(head);
    if (!stored.version().covers(document.version())) return replace(slot, std::move(stored), true);
    deltas = {stored.difference(document.version())};
  }
  for (const Delta& delta : *deltas) {
    document.merge(delta);
    tell_followers(slot, delta, false);
  }
}

void Engine::replace(Slot& slot, Document document, bool announce) {
  if (announce && !slot.followers.empty()) tell_followers(slot, document.state(), true);
  slot.live->replace(std::move(document), announce);
}

std::shared_ptr<Slot> Engine::part_for(std::shared_ptr<Slot> slot, std::string_view path) {
  session_.locked([&] {
    if (slot->live) return;
    session_.transact(Intent::read, [&] {
      const Head head = catalogue_.find(slot->name);
      std::optional<Document> part = archive_.load_part(head, path);
      if (!part) return;
      slot = std::make_shared<Slot>();
      slot->name = head.name;
      slot->live.emplace(std::move(*part), nullptr);
      slot->mark = head.mark;
      slot->is_part = true;
    });
  });
  return slot;
}

void Engine::visit(Slot& slot, FunctionRef<void(LiveDocument&)> use) {
  session_.locked([&] {
    // The transaction ends first, so that a long read keeps no other process waiting.
    if (slot.loans == 0 && !slot.is_part) {
      session_.transact(Intent::read, [&] { follow(slot, catalogue_.find(slot.name)); });
    }
    lend(slot, [&] { use(*slot.live); });
  });
}

void Engine::lend(Slot& slot, FunctionRef<void()> work) {
  ++slot.loans;
  const AtExit give_back([&] { --slot.loans; });
  session_.lend(work);
}

/// From here on, memory is read from the file again unless the change is written and committed.
void Engine::begin_change(const std::shared_ptr<Slot>& slot) {
  static_cast<void>(file().sql_to_write());
  if (!slot->uncommitted) {
    session_.at_end([this, changed = std::weak_ptr(slot)](bool committed) {
      if (!committed) refreshed_at_.reset();
      if (const auto still_loaded = changed.lock()) {
        still_loaded->uncommitted = false;
        if (committed) still_loaded->heard.reset();
      }
    });
    slot->uncommitted = true;
    slot->heard = slot->mark;
  }
}

bool Engine::change(const std::shared_ptr<Slot>& slot, Operation operation, std::uint64_t origin, ByteView encoded) {
  Delta delta;
  session_.transact(Intent::write, [&] {
    Head head = catalogue_.find(slot->name);
    Document& document = follow(*slot, head);
    // Each document has a writer of its own, so that no dot, and so no cursor, means something in two of them.
    const Writer writer = checksum(as_bytes(slot->name), file().row().writer);
    write_as(document, writer);
    lend(*slot, [&] {
      operation(document, [&](const Delta& made) {
        begin_change(slot);
        delta = made;
      });
    });
    if (delta.empty()) return;
    // The document gives up a writer that someone else has used, which means that the lease was wrong.
    if (document.writer() != writer) file().change_identity();

    // Only to a document that has nothing is the new part of a delta sure to be all of it.
    const bool as_given = head.id == 0 && !encoded.empty();
    if (head.id == 0) catalogue_.enrol(head);
    archive_.append(head, as_given ? encoded : ByteView(delta.encode()), origin, document, slot->is_part);
    head.type = type_of(document);
    head.may_have_conflicts = may_have_conflicts(document) || (slot->is_part && head.may_have_conflicts);
    catalogue_.write(head);
    slot->mark = head.mark;
    tell_followers(*slot, delta, false);
  });
  return !delta.empty();
}

bool Engine::merge(std::string_view name, const Delta& delta, std::uint64_t origin, ByteView encoded) {
  const auto join = [&](Document& document, BeforeCommit before) { document.merge(delta, before); };
  return change(slot(name), join, origin, encoded);
}

std::uint64_t Engine::refresh() {
  std::uint64_t revision = 0;
  session_.transact(Intent::read, [&] {
    revision = file().row().revision;
    if (revision == refreshed_at_) return;
    bool all = true;
    for (const auto& [name, slot] : slots_) {
      std::erase_if(slot->followers, [](const auto& follower) { return follower.expired(); });
      if (slot->loans > 0) {
        all = false;
      } else if (slot->live && (slot->live->has_subscribers() || !slot->followers.empty())) {
        follow(*slot, catalogue_.find(name));
      }
    }
    if (all) refreshed_at_ = revision;
  });
  return revision;
}

const Document* Engine::loaded(const Head& head) const {
  const auto found = slots_.find(head.name);
  if (found == slots_.end()) return nullptr;
  Slot& slot = *found->second;
  return slot.live && slot.mark == head.mark && !slot.heard && slot.loans == 0 ? &slot.live->document() : nullptr;
}

Version Engine::version(const Head& head) {
  const Document* document = loaded(head);
  return document != nullptr ? document->version() : archive_.version(head);
}

void Engine::read(const Head& head, FunctionRef<void(const Document&)> use) {
  const std::shared_ptr<Slot> held = slot(head.name);
  if (held->loans > 0) return use(archive_.load(head));
  use(follow(*held, head));
}

Bytes Engine::difference(const Head& head, const Version& known, const Version& current) {
  Bytes bytes;
  if (current.difference(known) == current) {
    if (head.snapshot_at == head.mark.last) return archive_.snapshot(head);
    read(head, [&](const Document& document) { bytes = document.save(); });
  } else if (const std::optional<Delta> group = archive_.lacking(head, known, current)) {
    bytes = group->encode();
  } else {
    read(head, [&](const Document& document) { bytes = document.difference(known).encode(); });
  }
  return bytes;
}

}  // namespace aunar::detail
