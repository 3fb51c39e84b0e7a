#pragma once

#include <aunar/store/store.hpp>

namespace aunar::detail {

/// `Store::import_lines`, which tells `warn` of each repeated key, with its line and column.
std::size_t import_lines(const Store& store, std::istream& lines, std::string_view name, Syntax syntax,
                         const ImportOptions& options, FunctionRef<void(const std::string&)> warn);

}  // namespace aunar::detail
