#include <mutex>

#include "boundary.hpp"

using namespace aunar;
using namespace aunar::bindings;

namespace {

/// An edit changes what a handle remembers, so threads take turns.
struct SharedHandle {
  explicit SharedHandle(Handle made) noexcept : handle(std::move(made)) {}
  std::mutex mutex;
  Handle handle;
};

Registry<SharedHandle>& handles() { return registry<SharedHandle>("handle"); }

aunar_status edit_through(aunar_handle handle, aunar_transaction tx, FunctionRef<void(Handle&, Transaction&)> edit) {
  return guarded([&] {
    const std::shared_ptr<SharedHandle> shared = handles()[handle.id];
    const std::scoped_lock lock(shared->mutex);
    edit(shared->handle, *transactions()[tx.id]);
  });
}

}  // namespace

aunar_status aunar_document_handle(aunar_document document, const char* path, aunar_handle* handle) {
  return guarded([&] {
    required(handle) = {};
    handle->id = handles().add(std::make_shared<SharedHandle>(
        documents()[document.id]->view([&](const Document& held) { return held.handle(text_of(path)); })));
  });
}

void aunar_handle_close(aunar_handle handle) { handles().close(handle.id); }

aunar_status aunar_handle_path(aunar_handle handle, aunar_buffer* path) {
  return guarded(path, [&] { return handles()[handle.id]->handle.path(); });
}

aunar_status aunar_handle_splice(aunar_handle handle, aunar_transaction tx, size_t at, size_t deleted, const char* text,
                                 size_t size) {
  return edit_through(handle, tx,
                      [&](Handle& held, Transaction& open) { held.splice(open, at, deleted, text_of(text, size)); });
}

aunar_status aunar_handle_set(aunar_handle handle, aunar_transaction tx, const char* key, const char* json,
                              aunar_syntax syntax) {
  return edit_through(handle, tx, [&](Handle& held, Transaction& open) {
    held.set(open, text_of(key), json_of(json), syntax_of(syntax));
  });
}

aunar_status aunar_handle_set_string(aunar_handle handle, aunar_transaction tx, const char* key, const char* text,
                                     size_t size) {
  return edit_through(handle, tx,
                      [&](Handle& held, Transaction& open) { held.set(open, text_of(key), text_of(text, size)); });
}

aunar_status aunar_handle_remove(aunar_handle handle, aunar_transaction tx, const char* key) {
  return edit_through(handle, tx, [&](Handle& held, Transaction& open) { held.remove(open, text_of(key)); });
}

aunar_status aunar_handle_insert(aunar_handle handle, aunar_transaction tx, size_t index, const char* json,
                                 aunar_syntax syntax) {
  return edit_through(
      handle, tx, [&](Handle& held, Transaction& open) { held.insert(open, index, json_of(json), syntax_of(syntax)); });
}

aunar_status aunar_handle_remove_at(aunar_handle handle, aunar_transaction tx, size_t index) {
  return edit_through(handle, tx, [&](Handle& held, Transaction& open) { held.remove(open, index); });
}

aunar_status aunar_handle_move(aunar_handle handle, aunar_transaction tx, aunar_handle list, size_t index) {
  return guarded([&] {
    const std::shared_ptr<SharedHandle> moved = handles()[handle.id];
    const std::shared_ptr<SharedHandle> to = handles()[list.id];
    const auto move = [&] { moved->handle.move(*transactions()[tx.id], to->handle, index); };
    if (moved == to) {
      const std::scoped_lock lock(moved->mutex);
      return move();
    }
    const std::scoped_lock lock(moved->mutex, to->mutex);
    move();
  });
}
