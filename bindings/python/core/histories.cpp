#include "module.hpp"

namespace aunar::bindings {

void bind_histories(py::module_& module) {
  py::class_<OpenHistory>(module, "History")
      .def("close", &OpenHistory::close)
      .def("log",
           [](const OpenHistory& history, Text path, Count limit) {
             return history.use([&](const History& held) { return shape_of(held.log(path, limit.value)); });
           })
      .def("at", [](const OpenHistory& history,
                    Text when) { return in_memory(history.use([&](const History& held) { return held.at(when); })); })
      .def("diff", [](const OpenHistory& history,
                      Text from) { return history.use([&](const History& held) { return held.diff(from); }); })
      .def("diff", [](const OpenHistory& history, Text from, Text to) {
        return history.use([&](const History& held) { return held.diff(from, When(to)); });
      });
}

}  // namespace aunar::bindings
