#include <aunar/sync/selection.hpp>

#include <aunar/error.hpp>

#include "codec/utf8.hpp"

namespace aunar::detail {

void check_document_name(std::string_view name) {
  if (name.empty() || name.size() > max_name_bytes) {
    throw Error(ErrorCode::invalid_input, "a document's name has from 1 to " + std::to_string(max_name_bytes) +
                                              " bytes, and this one has " + std::to_string(name.size()));
  }
  if (name.find('\0') != std::string_view::npos || find_invalid_utf8(name) != std::string_view::npos) {
    throw Error(ErrorCode::invalid_input, "a document's name must be UTF-8, with no NUL");
  }
}

}  // namespace aunar::detail
