// Stores, and the links that sync them. File names come as the system's own bytes.

#include "module.hpp"

namespace aunar::bindings {
namespace {

using OpenStore = Closable<Store>;
using OpenLink = Closable<Link>;

OpenStore open(const std::string& file, bool create, bool read_only, bool background, Text author,
               std::uint64_t on_error) {
  StoreOptions options{.mode = create ? OpenMode::create_if_missing : OpenMode::existing,
                       .commit = background ? Commit::background : Commit::on_return};
  options.author = author;
  if (read_only) options.mode = OpenMode::read_only;
  options.on_error = [on_error](const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      tell(on_error, shape_of(std::optional(error)));
    } catch (const std::exception& error) {
      tell(on_error, shape_of(std::optional(Error(ErrorCode::io, error.what()))));
    }
  };
  const Waiting waiting(true);
  return {Store::open(file, options), "store"};
}

/// A link's news goes to `listener` as `[kind, shape]`.
LinkOptions options_of(Text token, const std::string& ca_file, const std::string& key_file, const Json& documents,
                       Text prefix, Count timeout_ms, const Json& poll_ms, std::uint64_t listener) {
  LinkOptions options{.selection = {chosen_documents(documents), std::string(prefix)},
                      .token = std::string(token),
                      .ca_file = ca_file,
                      .timeout = Milliseconds(std::min<std::size_t>(timeout_ms.value, UINT32_MAX))};
  if (!key_file.empty()) options.mailbox.key = Key::load(key_file);
  if (!poll_ms.is_null()) options.mailbox.poll = Milliseconds(poll_ms.get<std::int64_t>());
  options.on_status = [listener](const LinkStatus& status) { tell(listener, {"status", shape_of(status)}); };
  options.on_presence = [listener](const Presence& presence) { tell(listener, {"presence", shape_of(presence)}); };
  options.on_warning = [listener](const std::string& warning) { tell(listener, Json::array({"warning", warning})); };
  return options;
}

/// Ends a wait on Ctrl-C, or once the link is closed.
void end_if_told(const OpenLink& link) {
  const Running holding;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  std::ignore = link.share();
}

}  // namespace

void bind_stores(py::module_& module) {
  py::class_<LinkOptions>(module, "LinkOptions").def(py::init(&options_of));

  py::class_<OpenLink>(module, "Link")
      .def("close", &OpenLink::close)
      .def("status",
           [](const OpenLink& link) { return link.use([](const Link& held) { return shape_of(held.status()); }); })
      .def("wait",
           [](const OpenLink& link, std::int64_t timeout_ms) {
             return link.use(
                 [&](Link& held) { return held.wait(Milliseconds(timeout_ms), [&] { end_if_told(link); }); });
           })
      .def("history",
           [](const OpenLink& link, Text document, std::int64_t timeout_ms) {
             const auto fetch = [&](const Link& held) {
               return held.history(document, Milliseconds(timeout_ms), [&] { end_if_told(link); });
             };
             return OpenHistory(link.use(fetch), "history");
           })
      .def("set_presence",
           [](const OpenLink& link, Text document, const Json& value) {
             link.use([&](Link& held) { held.set_presence(document, presence_text(value)); });
           })
      .def("presence", [](const OpenLink& link, Text document) {
        return link.use([&](const Link& held) {
          return array_of(held.presence(document), [](const Presence& presence) { return shape_of(presence); });
        });
      });

  py::class_<OpenStore>(module, "Store")
      .def(py::init(&open))
      .def("close", &OpenStore::close)
      .def("flush", [](const OpenStore& store) { store.use([](Store& held) { held.flush(); }); })
      .def("refresh", [](const OpenStore& store) { store.use([](Store& held) { held.refresh(); }); })
      .def("backup", [](const OpenStore& store,
                        const std::string& file) { store.use([&](const Store& held) { held.backup(file); }); })
      .def("keep_history", [](const OpenStore& store, Text keep,
                              Text prefix) { store.use([&](Store& held) { held.keep_history(keep, prefix); }); })
      .def("history_policies",
           [](const OpenStore& store) {
             return store.use([](const Store& held) { return Json(held.history_policies()); });
           })
      .def("documents",
           [](const OpenStore& store) { return store.use([](const Store& held) { return Json(held.documents()); }); })
      .def("document",
           [](const OpenStore& store, Text name) {
             return OpenDocument(store.use([&](const Store& held) { return AnyDocument(held, name); }), "document");
           })
      .def("connect",
           [](const OpenStore& store, const std::string& target, const LinkOptions& options) {
             return OpenLink(store.use([&](const Store& held) { return connect(held, target, options); }), "link");
           })
      .def("sync_once", [](const OpenStore& store, const std::string& target, const LinkOptions& options) {
        return store.use([&](const Store& held) { return shape_of(sync_once(held, target, options)); });
      });
}

}  // namespace aunar::bindings
