// Python's `Handle`. Its edits run with the GIL, which is what lets threads share one.

#include <array>

#include "block.hpp"
#include "methods.hpp"

namespace aunar::bindings {
namespace {

struct HandleParts {
  Handle handle;
  const OpenDocument& document;
  /// Holds `document`, and the package's object for it, through which a store closes it.
  py::tuple owners;
};

struct HandleObject {
  PyObject head;
  HandleParts parts;
};

PyTypeObject* handle_type = nullptr;

HandleParts& parts_of(PyObject* self) noexcept { return reinterpret_cast<HandleObject*>(self)->parts; }

py::object make_handle(PyObject* /*module*/, Arguments given) {
  if (given.size() != 3) throw py::type_error("handle() takes a document, a path and their owner");
  const OpenDocument& document = document_argument(given, 0);
  const auto path = argument<Text>(given, 1, "a path must be a str");
  py::tuple owners = py::make_tuple(py::handle(given[0]), py::handle(given[2]));
  Handle handle = document.use(
      [&](const AnyDocument& any) { return any.view([&](const Document& held) { return held.handle(path); }); });
  PyObject* const self = PyObject_GC_New(PyObject, handle_type);
  if (self == nullptr) throw py::error_already_set();
  new (&parts_of(self)) HandleParts{std::move(handle), document, std::move(owners)};
  PyObject_GC_Track(self);
  return py::reinterpret_steal<py::object>(self);
}

/// A listener that uses a handle makes a cycle.
int traverse_handle(PyObject* self, visitproc visit, void* arg) noexcept {
  Py_VISIT(parts_of(self).owners.ptr());
  Py_VISIT(handle_type);
  return 0;
}

void destroy_handle(PyObject* self) noexcept {
  PyObject_GC_UnTrack(self);
  std::destroy_at(&parts_of(self));
  PyObject_GC_Del(self);
  Py_DECREF(handle_type);
}

/// Runs `edit` in this thread's transaction on the document, or else in one of its own.
template <class Edit>
py::object edit_through(PyObject* self, Edit edit) {
  HandleParts& parts = parts_of(self);
  std::shared_ptr<AnyDocument> document = parts.document.share();
  if (Transaction* const open = Block::open_on(*document)) {
    edit(parts.handle, *open);
  } else if (!document->stored()) {
    document->edit([&](Transaction& tx) { edit(parts.handle, tx); });
  } else {
    Block block(std::move(document), UndoStep::separate, Gives::no_delta);
    block.enter();
    edit(parts.handle, block.tx());
    block.exit(false);
  }
  return py::none();
}

py::object splice_in(PyObject* self, Arguments given) {
  const char* const usage = "splice() takes two integers, and perhaps a str";
  if (given.size() > 3) throw py::type_error(usage);
  const auto at = argument<Count>(given, 0, usage);
  const auto deleted = argument<Count>(given, 1, usage);
  const auto text = given.size() == 3 ? argument<Text>(given, 2, usage) : Text();
  return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.splice(tx, at.value, deleted.value, text); });
}

py::object set_in(PyObject* self, Arguments given, Syntax syntax) {
  const char* const usage = "set() takes a str and a value";
  if (given.size() != 2) throw py::type_error(usage);
  const auto key = argument<Text>(given, 0, usage);
  if (PyUnicode_Check(given[1])) {
    const std::string_view text = text_of(given[1]);
    return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.set(tx, key, text); });
  }
  Json value = json_of(given[1]);
  return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.set(tx, key, std::move(value), syntax); });
}

py::object remove_in(PyObject* self, Arguments given) {
  const char* const usage = "remove() takes a str or an integer";
  if (given.size() != 1) throw py::type_error(usage);
  if (PyUnicode_Check(given[0])) {
    const std::string_view key = text_of(given[0]);
    return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.remove(tx, key); });
  }
  const auto index = argument<Count>(given, 0, usage);
  return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.remove(tx, index.value); });
}

py::object insert_in(PyObject* self, Arguments given, Syntax syntax) {
  const char* const usage = "insert() takes an integer and a value";
  if (given.size() != 2) throw py::type_error(usage);
  const auto index = argument<Count>(given, 0, usage);
  Json value = json_of(given[1]);
  return edit_through(
      self, [&](Handle& handle, Transaction& tx) { handle.insert(tx, index.value, std::move(value), syntax); });
}

py::object move_into(PyObject* self, Arguments given) {
  const char* const usage = "move() takes a handle and an integer";
  if (given.size() != 2 || !Py_IS_TYPE(given[0], handle_type)) throw py::type_error(usage);
  Handle& list = parts_of(given[0]).handle;
  const auto index = argument<Count>(given, 1, usage);
  return edit_through(self, [&](Handle& handle, Transaction& tx) { handle.move(tx, list, index.value); });
}

PyObject* path_of(PyObject* self, void* /*closure*/) noexcept {
  const std::string& path = parts_of(self).handle.path();
  return PyUnicode_FromStringAndSize(path.data(), static_cast<Py_ssize_t>(path.size()));
}

/// `names` are those of the arguments at `values`, or null.
Syntax named_syntax(PyObject* const* values, PyObject* names) {
  if (names == nullptr || PyTuple_GET_SIZE(names) == 0) return Syntax::plain;
  if (PyTuple_GET_SIZE(names) > 1 || text_of(PyTuple_GET_ITEM(names, 0)) != std::string_view("typed"))
    throw py::type_error("only `typed` can be given by name");
  return syntax_of(py::bool_(py::reinterpret_borrow<py::object>(values[0])));
}

/// A method that also takes `typed`, by name.
template <py::object (*Function)(PyObject*, Arguments, Syntax)>
PyMethodDef typed_definition(const char* name) noexcept {
  const auto call = +[](PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* names) noexcept {
    return caught<PyObject*>(nullptr, [&] {
      return Function(self, {given, given + count}, named_syntax(given + count, names)).release().ptr();
    });
  };
  return {name, as_method(call), METH_FASTCALL | METH_KEYWORDS, nullptr};
}

}  // namespace

void bind_handles(py::module_& module) {
  static std::array methods{definition<splice_in>("splice"), typed_definition<set_in>("set"),
                            definition<remove_in>("remove"), typed_definition<insert_in>("insert"),
                            definition<move_into>("move"),   PyMethodDef{}};
  static std::array properties{PyGetSetDef{"path", path_of}, PyGetSetDef{}};
  static std::array functions{definition<make_handle>("handle"), PyMethodDef{}};
  std::array slots{PyType_Slot{Py_tp_dealloc, reinterpret_cast<void*>(destroy_handle)},
                   PyType_Slot{Py_tp_traverse, reinterpret_cast<void*>(traverse_handle)},
                   PyType_Slot{Py_tp_methods, methods.data()}, PyType_Slot{Py_tp_getset, properties.data()},
                   PyType_Slot{}};
  PyType_Spec spec{"aunar.Handle", sizeof(HandleObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_HAVE_GC, slots.data()};
  handle_type = add_type(module, "Handle", spec, functions.data());
}

}  // namespace aunar::bindings
