#include "transaction_type.hpp"

#include <array>

#include "methods.hpp"

namespace aunar::bindings {
namespace {

struct Object {
  PyObject head;
  Block block;
};

PyTypeObject* transaction_type = nullptr;

Block& block_in(PyObject* self) noexcept { return reinterpret_cast<Object*>(self)->block; }

template <Gives gives>
py::object make_block(PyObject* /*module*/, Arguments given) {
  const auto step = named<UndoStep>(argument<Text>(given, 1, "`undo` must be a str"));
  std::shared_ptr<AnyDocument> shared = document_argument(given, 0).share();
  PyObject* const self = PyObject_New(PyObject, transaction_type);
  if (self == nullptr) throw py::error_already_set();
  std::construct_at(&block_in(self), std::move(shared), step, gives);
  return py::reinterpret_steal<py::object>(self);
}

void destroy(PyObject* self) noexcept {
  std::destroy_at(&block_in(self));
  PyObject_Free(self);
  Py_DECREF(transaction_type);
}

py::object enter_block(PyObject* self, Arguments /*given*/) {
  block_in(self).enter();
  return py::reinterpret_borrow<py::object>(self);
}

py::object exit_block(PyObject* self, Arguments given) {
  block_in(self).exit(!given.empty() && given[0] != Py_None);
  return py::none();
}

py::object splice(PyObject* self, Arguments given) {
  const char* const usage = "splice() takes a path, two integers, and perhaps a str";
  if (given.size() > 4) throw py::type_error(usage);
  const auto path = argument<Text>(given, 0, usage);
  const auto at = argument<Count>(given, 1, usage);
  const auto deleted = argument<Count>(given, 2, usage);
  const auto text = given.size() == 4 ? argument<Text>(given, 3, usage) : Text();
  block_in(self).tx().splice(path, at.value, deleted.value, text);
  return py::none();
}

int assign(PyObject* self, PyObject* where, PyObject* value) noexcept {
  return caught(-1, [&] {
    if (value != nullptr) {
      set_at(block_in(self), where, value, false);
    } else {
      block_in(self).tx().remove(argument<Text>({&where, 1}, 0, "a path must be a str"));
    }
    return 0;
  });
}

}  // namespace

Block* block_of(py::handle object) noexcept {
  return Py_IS_TYPE(object.ptr(), transaction_type) ? &block_in(object.ptr()) : nullptr;
}

void set_at(const Block& block, py::handle where, py::handle value, bool typed) {
  if (!PyUnicode_Check(where.ptr())) {
    if (!py::isinstance<Token>(where)) throw py::type_error("set() takes a path or a token first");
    return block.tx().set(where.cast<const Token&>(), json_of(value), syntax_of(typed));
  }
  if (PyUnicode_Check(value.ptr())) return block.tx().set(text_of(where), std::string_view(text_of(value)));
  block.tx().set(text_of(where), json_of(value), syntax_of(typed));
}

py::object add_transaction_type(py::module_& module) {
  static std::array methods{definition<enter_block>("__enter__"), definition<exit_block>("__exit__"),
                            definition<splice>("splice"), PyMethodDef{}};
  static std::array functions{definition<make_block<Gives::delta>>("change"),
                              definition<make_block<Gives::no_delta>>("edit"), PyMethodDef{}};
  std::array slots{PyType_Slot{Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                   PyType_Slot{Py_tp_methods, methods.data()},
                   PyType_Slot{Py_mp_ass_subscript, reinterpret_cast<void*>(assign)}, PyType_Slot{}};
  PyType_Spec spec{"aunar.Transaction", sizeof(Object), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  transaction_type = add_type(module, "Transaction", spec, functions.data());
  return module.attr("Transaction");
}

}  // namespace aunar::bindings
