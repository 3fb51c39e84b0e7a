#pragma once

#include <stdexcept>
#include <string>

namespace aunar {

/// Why a call failed. Later releases may add codes.
enum class ErrorCode {
  invalid_input,  ///< Malformed JSON, a bad pointer, a position out of range, a failed `test`.
  not_found,      ///< Nothing is at that path.
  wrong_kind,     ///< The edit or the type does not fit what is there.
  conflict,       ///< One value was asked for where there are several.
  limit,          ///< A limit of size, nesting or range was passed.
  damaged,        ///< Bytes were cut or altered, or are not Aunar's.
  newer_format,   ///< A later release wrote this.
  missing_base,   ///< These changes follow others that have not been merged.
  diverged,       ///< Two histories used one dot for different facts.
  misuse,         ///< The call is not allowed at this moment.
  io,             ///< The disk or the network failed.
  denied,         ///< A token, key or certificate was refused.
};

/// The one exception that Aunar throws. The call that throws it has changed nothing.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace aunar
