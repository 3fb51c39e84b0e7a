#pragma once

// Python's `Transaction`. It is written against Python's own API, since pybind11 takes several times as long to make
// one, enter it and leave it as the core takes for an edit.

#include "block.hpp"

namespace aunar::bindings {

/// Adds the type, with `with`, item assignment and `splice`, and the functions `change` and `edit` that make one.
py::object add_transaction_type(py::module_& module);
/// Null if it is of another type.
Block* block_of(py::handle object) noexcept;
/// `where` is a path or a token.
void set_at(const Block& block, py::handle where, py::handle value, bool typed);

}  // namespace aunar::bindings

// NOLINTBEGIN(readability-identifier-naming): pybind11 names these.
template <>
struct pybind11::detail::type_caster<aunar::bindings::Block> {
  static constexpr auto name = const_name("Transaction");
  template <class>
  using cast_op_type = const aunar::bindings::Block&;

  bool load(handle source, bool /*convert*/) { return (block = aunar::bindings::block_of(source)) != nullptr; }
  operator const aunar::bindings::Block&() const { return *block; }

  const aunar::bindings::Block* block = nullptr;
};
// NOLINTEND(readability-identifier-naming)
