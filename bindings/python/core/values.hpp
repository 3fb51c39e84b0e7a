#pragma once

// How arguments and results cross between Python and the core. A value that cannot cross throws `Error`.

#include <pybind11/pybind11.h>

#include "common/shapes.hpp"

namespace aunar::bindings {

namespace py = pybind11;

/// A `str`, whose UTF-8 lasts as long as the call does.
struct Text : std::string_view {};
/// A count or an index.
struct Count {
  std::size_t value = 0;
};
/// A signed 64-bit integer.
struct Amount {
  std::int64_t value = 0;
};

/// Takes over what a call of Python's C API made, or throws its error.
py::object owned(PyObject* made);
Text text_of(py::handle string);
Json json_of(py::handle value);
py::object python_of(const Json& json);
py::bytes python_of(ByteView bytes);
/// Any buffer, as a copy that other threads cannot change.
Bytes bytes_of(const py::buffer& buffer);
/// Of an `int`, or of anything else that can be an index.
std::int64_t integer_of(py::handle integer);

}  // namespace aunar::bindings

// NOLINTBEGIN(readability-identifier-naming): pybind11 names these.
namespace pybind11::detail {

template <>
struct type_caster<aunar::bindings::Text> {
  PYBIND11_TYPE_CASTER(aunar::bindings::Text, const_name("str"));
  bool load(handle source, bool /*convert*/) {
    if (!PyUnicode_Check(source.ptr())) return false;
    value = aunar::bindings::text_of(source);
    return true;
  }
};

template <>
struct type_caster<aunar::bindings::Amount> {
  PYBIND11_TYPE_CASTER(aunar::bindings::Amount, const_name("int"));
  bool load(handle source, bool /*convert*/) {
    if (PyIndex_Check(source.ptr()) == 0) return false;
    value = {aunar::bindings::integer_of(source)};
    return true;
  }
};

template <>
struct type_caster<aunar::bindings::Count> {
  PYBIND11_TYPE_CASTER(aunar::bindings::Count, const_name("int"));
  bool load(handle source, bool /*convert*/) {
    if (PyIndex_Check(source.ptr()) == 0) return false;
    const std::int64_t number = aunar::bindings::integer_of(source);
    if (number < 0) aunar::bindings::refuse_negative();
    value = {static_cast<std::size_t>(number)};
    return true;
  }
};

template <>
struct type_caster<aunar::Json> {
  PYBIND11_TYPE_CASTER(aunar::Json, const_name("Json"));
  bool load(handle source, bool /*convert*/) {
    value = aunar::bindings::json_of(source);
    return true;
  }
  static handle cast(const aunar::Json& json, return_value_policy /*policy*/, handle /*parent*/) {
    return aunar::bindings::python_of(json).release();
  }
};

}  // namespace pybind11::detail
// NOLINTEND(readability-identifier-naming)
