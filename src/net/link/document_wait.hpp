#pragma once

#include <aunar/error.hpp>

#include <future>
#include <memory>
#include <optional>
#include <string>

namespace aunar::detail {

/// A call of `Link::wait_for`. Its caller owns it, so it has expired once that has given up.
struct DocumentWait {
  std::string document;
  /// Is given why the document cannot sync, or nothing once it has.
  std::promise<std::optional<Error>> outcome;
};

}  // namespace aunar::detail
