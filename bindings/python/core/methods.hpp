#pragma once

// Methods that are written against Python's own API, for the calls that pybind11 would take longer over than the core.

#include <span>

#include "module.hpp"

namespace aunar::bindings {

using Arguments = std::span<PyObject* const>;

/// What `work` gives, or `failure` with Python's error set.
template <class Result, class Work>
Result caught(Result failure, Work work) noexcept {
  try {
    return work();
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const Error& error) {
    raise(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return failure;
}

template <class Call>
PyCFunction as_method(Call* call) noexcept {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call));
}

/// A method whose arguments are all positional.
template <py::object (*Function)(PyObject*, Arguments)>
PyMethodDef definition(const char* name) noexcept {
  const auto call = +[](PyObject* self, PyObject* const* given, Py_ssize_t count) noexcept {
    return caught<PyObject*>(nullptr, [&] { return Function(self, {given, given + count}).release().ptr(); });
  };
  return {name, as_method(call), METH_FASTCALL, nullptr};
}

/// Adds a type, which lasts for good, and the functions that make its objects.
inline PyTypeObject* add_type(py::module_& module, const char* name, PyType_Spec& spec, PyMethodDef* functions) {
  PyObject* const type = PyType_FromSpec(&spec);
  if (type == nullptr || PyModule_AddFunctions(module.ptr(), functions) != 0) throw py::error_already_set();
  module.add_object(name, type);
  return reinterpret_cast<PyTypeObject*>(type);
}

template <class T>
T argument(Arguments given, std::size_t index, const char* usage) {
  py::detail::make_caster<T> caster;
  if (index >= given.size() || !caster.load(given[index], false)) throw py::type_error(usage);
  return py::detail::cast_op<T>(caster);
}

/// Likewise, but it looks the type up only once.
inline const OpenDocument& document_argument(Arguments given, std::size_t index) {
  static const py::detail::type_info* const type = py::detail::get_type_info(typeid(OpenDocument));
  py::detail::type_caster_generic caster(type);
  if (index >= given.size() || !caster.load(given[index], false)) throw py::type_error("this call needs a document");
  return *static_cast<const OpenDocument*>(caster.value);
}

}  // namespace aunar::bindings
