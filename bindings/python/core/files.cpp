#include <aunar/files/merge_file.hpp>

#include "module.hpp"

namespace aunar::bindings {

void bind_files(py::module_& module) {
  module.def("merge_file", [](const py::bytes& base, const py::bytes& ours, const py::bytes& theirs, const Json& keys) {
    const std::array<std::string_view, 3> texts{base, ours, theirs};
    const MergedFile merged = [&] {
      const Waiting waiting(true);
      return merge_file(texts[0], texts[1], texts[2], {record_keys(keys)});
    }();
    return py::make_tuple(py::bytes(merged.text), merged.conflicts);
  });
}

}  // namespace aunar::bindings
