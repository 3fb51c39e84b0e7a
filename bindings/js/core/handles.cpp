// The calls of JavaScript's `Handle`. Each edit names its document too, and so fails once that is closed.

#include "replica.hpp"

namespace aunar::bindings {

void add_handle_calls() {
  using Of = Held<Handle>;
  add_call("handle", [](Doc doc, Path path) {
    Handle handle = doc->view().handle(path);
    return Json::array({handle.path(), hold<Handle>(std::move(handle))});
  });
  add_close<Handle>("closeHandle");
  add_call("spliceIn", [](Doc doc, Of handle, std::size_t at, std::size_t deleted, std::string_view text) {
    doc->join([&](Transaction& tx) { handle->splice(tx, at, deleted, text, Unit::utf16); });
  });
  add_call("setIn", [](Doc doc, Of handle, std::string_view key, Json value, Syntax syntax) {
    doc->join([&](Transaction& tx) { handle->set(tx, key, std::move(value), syntax); });
  });
  add_call("setStringIn", [](Doc doc, Of handle, std::string_view key, std::string_view value) {
    doc->join([&](Transaction& tx) { handle->set(tx, key, value); });
  });
  add_call("removeKeyIn", [](Doc doc, Of handle, std::string_view key) {
    doc->join([&](Transaction& tx) { handle->remove(tx, key); });
  });
  add_call("removeIndexIn", [](Doc doc, Of handle, std::size_t index) {
    doc->join([&](Transaction& tx) { handle->remove(tx, index); });
  });
  add_call("insertIn", [](Doc doc, Of handle, std::size_t index, Json value, Syntax syntax) {
    doc->join([&](Transaction& tx) { handle->insert(tx, index, std::move(value), syntax); });
  });
  add_call("moveInto", [](Doc doc, Of handle, Of list, std::size_t index) {
    doc->join([&](Transaction& tx) { handle->move(tx, *list, index); });
  });
}

}  // namespace aunar::bindings
