#include "stored_value.hpp"

namespace aunar::bindings {

void bind_stored_values(py::module_& module) {
  py::class_<OpenValue>(module, "StoredValue")
      .def("close", &OpenValue::close)
      .def("get",
           [](const OpenValue& value) {
             py::object copy;
             value.use([&](const auto& held) { held->get(copy); });
             return copy;
           })
      .def("change",
           [](const OpenValue& value, py::handle mutate) {
             py::object delta;
             value.use([&](const auto& held) { held->change(mutate, delta); });
             return delta;
           })
      .def("subscribe", [](const OpenValue& value, std::uint64_t listener) {
        return OpenSubscription(value.use([&](const auto& held) { return held->subscribe(listener); }), "subscription");
      });
}

}  // namespace aunar::bindings
