#include "values.hpp"

#include <algorithm>
#include <vector>

namespace aunar::bindings {
namespace {

/// Stored text is UTF-8, but a message may quote a file's name.
py::object python_of(const std::string& text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

Json json_of_integer(PyObject* integer) {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow == 0) return number;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(integer);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  refuse_value(Flaw::range);
}

/// It runs no Python code, so a value cannot change under it.
class Converter {
 public:
  Json convert(PyObject* value) {
    if (PyUnicode_Check(value)) return std::string_view(text_of(value));
    if (value == Py_None) return nullptr;
    if (PyBool_Check(value)) return value == Py_True;
    if (PyLong_Check(value)) return json_of_integer(value);
    if (PyFloat_Check(value)) return PyFloat_AS_DOUBLE(value);
    if (PyBytes_Check(value) || PyByteArray_Check(value) || PyMemoryView_Check(value)) {
      const auto content = py::reinterpret_borrow<py::bytes>(owned(PyBytes_FromObject(value)));
      const std::string_view view = content;
      return Json::binary({view.begin(), view.end()});
    }
    if (std::ranges::find(open_, value) != open_.end()) refuse_value(Flaw::cycle);
    if (open_.size() == deepest_value) refuse_value(Flaw::depth);
    open_.push_back(value);
    Json container = PyDict_Check(value) ? object_of(value) : list_of(value);
    open_.pop_back();
    return container;
  }

 private:
  Json object_of(PyObject* dict) {
    Json object = Json::object();
    for (const auto& [key, member] : py::reinterpret_borrow<py::dict>(dict)) {
      if (!PyUnicode_Check(key.ptr())) refuse_value(Flaw::type, "key that is not a string");
      object.emplace(text_of(key), convert(member.ptr()));
    }
    return object;
  }

  Json list_of(PyObject* list) {
    if (!PyList_Check(list) && !PyTuple_Check(list)) refuse_value(Flaw::type, Py_TYPE(list)->tp_name);
    const std::span items(PySequence_Fast_ITEMS(list), static_cast<std::size_t>(Py_SIZE(list)));
    return array_of(items, [&](PyObject* item) { return convert(item); });
  }

  std::vector<PyObject*> open_;
};

}  // namespace

py::object owned(PyObject* made) {
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

Text text_of(py::handle string) {
  Py_ssize_t size = 0;
  if (const char* const text = PyUnicode_AsUTF8AndSize(string.ptr(), &size)) {
    return {{text, static_cast<std::size_t>(size)}};
  }
  if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw py::error_already_set();
  PyErr_Clear();
  refuse_value(Flaw::surrogate);
}

Json json_of(py::handle value) { return Converter().convert(value.ptr()); }

std::int64_t integer_of(py::handle integer) {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(owned(PyNumber_Index(integer.ptr())).ptr(), &overflow);
  if (overflow != 0) refuse_value(Flaw::range);
  return number;
}

Bytes bytes_of(const py::buffer& buffer) {
  const auto content = py::reinterpret_borrow<py::bytes>(owned(PyBytes_FromObject(buffer.ptr())));
  const ByteView view = as_bytes(std::string_view(content));
  return {view.begin(), view.end()};
}

py::bytes python_of(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

py::object python_of(const Json& json) {
  switch (json.type()) {
    case Json::value_t::boolean:
      return py::bool_(json.get<bool>());
    case Json::value_t::number_integer:
      return py::int_(json.get<std::int64_t>());
    case Json::value_t::number_unsigned:
      return py::int_(json.get<std::uint64_t>());
    case Json::value_t::number_float:
      return py::float_(json.get<double>());
    case Json::value_t::string:
      return python_of(json.get_ref<const std::string&>());
    case Json::value_t::binary:
      return python_of(ByteView(std::as_bytes(std::span(json.get_binary()))));
    case Json::value_t::array: {
      py::list list;
      for (const Json& item : json) list.append(python_of(item));
      return list;
    }
    case Json::value_t::object: {
      py::dict dict;
      for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) dict[python_of(key)] = python_of(member);
      return dict;
    }
    default:
      return py::none();
  }
}

}  // namespace aunar::bindings
