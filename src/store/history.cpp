// A store's policies for history, and its documents' past states.

#include <aunar/store/store.hpp>

#include "store/live/open_document.hpp"

namespace aunar {
namespace {

using detail::Intent;
using detail::Timeline;

void change_history(const std::shared_ptr<detail::OpenDocument>& open, FunctionRef<void(Timeline&)> use) {
  const auto engine = open->flushed();
  engine->session().transact(Intent::write, [&] {
    if (engine->is_deleted(engine->catalogue().find(open->name()))) {
      throw Error(ErrorCode::not_found, "this document has been deleted for good, and has no history");
    }
    engine->histories().change(open->name(), use);
  });
}

}  // namespace

void Store::keep_history(std::string_view keep, std::string_view prefix) {
  const auto engine = open_->flushed();
  engine->session().transact(Intent::write, [&] { engine->histories().keep(prefix, keep); });
}

std::map<std::string, std::string> Store::history_policies() const {
  const auto engine = open_->flushed();
  std::map<std::string, std::string> policies;
  engine->session().transact(Intent::read, [&] { policies = engine->histories().policies().list(); });
  return policies;
}

History StoredDocument::history() const {
  return Timeline::handle(
      [open = open_](FunctionRef<void(const Timeline&)> use) { open->flushed()->read_history(open->name(), use); });
}

std::uint64_t StoredDocument::checkpoint(std::string_view label) {
  std::uint64_t id = 0;
  change_history(std::shared_ptr(open_), [&](Timeline& timeline) { id = timeline.checkpoint(label); });
  return id;
}

void StoredDocument::remove_checkpoint(std::string_view label) {
  change_history(std::shared_ptr(open_), [&](Timeline& timeline) { timeline.remove_checkpoint(label); });
}

Delta StoredDocument::revert(std::string_view path, const When& to) {
  StoredDocument handle = *this;
  const Document past = handle.history().at(to);
  return handle.change([&](Transaction& tx) { tx.revert(path, past); });
}

}  // namespace aunar
