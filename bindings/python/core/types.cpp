// The plain types, over any JSON value. aunar/_core.pyi documents them.

#include <aunar/lattice/difference.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include "stored_value.hpp"

namespace aunar::bindings {
namespace {

using namespace py::literals;

template <class Elements>
Json list_of(const Elements& elements) {
  return array_of(elements, [](const JsonValue& element) { return element.json(); });
}

/// What every lattice has.
template <class T>
py::class_<T> lattice(py::module_& module, const char* name) {
  const auto to_bytes = [](const T& value) { return python_of(ByteView(encode(value))); };
  const auto from_bytes = [](const py::buffer& bytes) { return decode<T>(bytes_of(bytes)); };
  return py::class_<T>(module, name)
      .def(py::init<>())
      .def(
          "join", [](T& value, const T& other) { value.join(other); }, "other"_a)
      .def(
          "difference", [](const T& value, const T& known) { return difference(value, known); }, "known"_a)
      .def_static("_stored_in", stored_in<T>)
      .def("encode", to_bytes)
      .def_static("decode", from_bytes, "data"_a)
      .def(py::pickle(
          +to_bytes, +[](const py::bytes& bytes) { return decode<T>(as_bytes(std::string_view(bytes))); }))
      // The default aborts the interpreter under the two oldest protocols.
      .def("__reduce__",
           [](const T& value) {
             return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"), py::make_tuple(py::type::of<T>()),
                                   python_of(ByteView(encode(value))));
           })
      .def(
          "__ior__",
          [](const py::object& self, const T& other) {
            self.cast<T&>().join(other);
            return self;
          },
          py::is_operator())
      .def(
          "__eq__", [](const T& left, const T& right) { return left == right; }, py::is_operator())
      .def(
          "__or__",
          [](T left, const T& right) {
            left.join(right);
            return left;
          },
          py::is_operator());
}

/// Makes a type a collection of what `list` gives.
template <class T, class List>
py::class_<T> collection(py::module_& module, const char* name, List list) {
  return lattice<T>(module, name)
      .def("__contains__", [](const T& all, const Json& one) { return all.contains(JsonValue(one)); })
      .def("__iter__", [list](const T& all) { return py::iter(python_of(list_of(list(all)))); })
      .def("__len__", [list](const T& all) { return list(all).size(); });
}

template <class T>
py::class_<T> counter(py::module_& module, const char* name) {
  py::class_<T> type = lattice<T>(module, name);
  type.def_property_readonly("value", &T::value);
  type.def(
      "increment", [](T& count, Writer me, Amount by) { return count.increment(me, by.value); }, "writer"_a,
      "amount"_a = 1);
  if constexpr (!std::is_same_v<T, GCounter>) {
    type.def(
        "decrement", [](T& count, Writer me, Amount by) { return count.decrement(me, by.value); }, "writer"_a,
        "amount"_a = 1);
  }
  return type;
}

template <class T>
void flag(py::module_& module, const char* name) {
  lattice<T>(module, name)
      .def_property_readonly("enabled", [](const T& value) { return value.enabled(); })
      .def("__bool__", [](const T& value) { return value.enabled(); })
      .def(
          "enable", [](T& value, Writer me) { return value.enable(me); }, "writer"_a)
      .def("disable", [](T& value, Writer me) { return value.disable(me); }, "writer"_a);
}

template <class Map>
py::class_<Map> map(py::module_& module, const char* name) {
  return collection<Map>(module, name, [](const Map& all) { return all.keys(); })
      .def(
          "remove", [](Map& all, Writer me, const Json& key) { return all.remove(me, JsonValue(key)); }, "writer"_a,
          "key"_a)
      .def("clear", [](Map& all, Writer me) { return all.clear(me); }, "writer"_a);
}

void bind_sets(py::module_& module) {
  using Grow = GSet<JsonValue>;
  using TwoPhase = TwoPhaseSet<JsonValue>;
  using Observed = ORSet<JsonValue>;
  const auto elements = [](const auto& set) -> decltype(auto) { return set.elements(); };
  collection<Grow>(module, "GSet", elements)
      .def("add", [](Grow& set, const Json& one) { return set.add(JsonValue(one)); }, "element"_a);
  collection<TwoPhase>(module, "TwoPhaseSet", elements)
      .def(
          "add", [](TwoPhase& set, const Json& one) { return set.add(JsonValue(one)); }, "element"_a)
      .def(
          "remove", [](TwoPhase& set, const Json& one) { return set.remove(JsonValue(one)); }, "element"_a)
      .def(
          "was_removed", [](const TwoPhase& set, const Json& one) { return set.was_removed(JsonValue(one)); },
          "element"_a);
  collection<Observed>(module, "ORSet", elements)
      .def(
          "add", [](Observed& set, Writer me, const Json& one) { return set.add(me, JsonValue(one)); }, "writer"_a,
          "element"_a)
      .def(
          "remove", [](Observed& set, Writer me, const Json& one) { return set.remove(me, JsonValue(one)); },
          "writer"_a, "element"_a)
      .def("clear", [](Observed& set, Writer me) { return set.clear(me); }, "writer"_a);
}

void bind_registers(py::module_& module) {
  using Latest = LWWRegister<JsonValue>;
  using Multi = MVRegister<JsonValue>;
  lattice<Latest>(module, "LWWRegister")
      .def_property_readonly("value", [](const Latest& held) { return held.value().value_or(JsonValue()).json(); })
      .def_property_readonly("stamp", &Latest::stamp)
      .def(
          "set",
          [](Latest& held, Writer me, const Json& value, std::uint64_t now) {
            return held.set(me, JsonValue(value), now);
          },
          "writer"_a, "value"_a, "now"_a);
  lattice<Multi>(module, "MVRegister")
      .def_property_readonly("values", [](const Multi& held) { return list_of(held.values()); })
      .def(
          "set", [](Multi& held, Writer me, const Json& value) { return held.set(me, JsonValue(value)); }, "writer"_a,
          "value"_a)
      .def("clear", [](Multi& held, Writer me) { return held.clear(me); }, "writer"_a);
}

void bind_maps(py::module_& module) {
  using Sets = ORMap<JsonValue, ORSet<JsonValue>>;
  using Registers = ORMap<JsonValue, MVRegister<JsonValue>>;
  map<Sets>(module, "ORSetMap")
      .def("__getitem__", [](const Sets& all, const Json& key) { return list_of(all[JsonValue(key)].elements()); })
      .def(
          "add",
          [](Sets& all, Writer me, const Json& key, const Json& one) {
            return all[JsonValue(key)].add(me, JsonValue(one));
          },
          "writer"_a, "key"_a, "element"_a)
      .def(
          "discard",
          [](Sets& all, Writer me, const Json& key, const Json& one) {
            return all[JsonValue(key)].remove(me, JsonValue(one));
          },
          "writer"_a, "key"_a, "element"_a);
  map<Registers>(module, "MVRegisterMap")
      .def("__getitem__", [](const Registers& all, const Json& key) { return list_of(all[JsonValue(key)].values()); })
      .def(
          "set",
          [](Registers& all, Writer me, const Json& key, const Json& value) {
            return all[JsonValue(key)].set(me, JsonValue(value));
          },
          "writer"_a, "key"_a, "value"_a);
}

}  // namespace

void bind_types(py::module_& module) {
  module.def("random_writer", random_writer);
  counter<GCounter>(module, "GCounter");
  counter<PNCounter>(module, "PNCounter");
  counter<BoundedCounter>(module, "BoundedCounter")
      .def("rights", &BoundedCounter::rights, "writer"_a)
      .def(
          "transfer",
          [](BoundedCounter& count, Writer me, Writer to, Amount amount) {
            return count.transfer(me, to, amount.value);
          },
          "writer"_a, "to"_a, "amount"_a);
  flag<EnableWinsFlag>(module, "EnableWinsFlag");
  flag<DisableWinsFlag>(module, "DisableWinsFlag");
  bind_sets(module);
  bind_registers(module);
  bind_maps(module);
}

}  // namespace aunar::bindings
