#pragma once

#include <concepts>
#include <stdexcept>
#include <string>

namespace aunar {

/// Why a call failed. The numbers travel in the peer protocol. Later releases may add codes, at the end.
enum class ErrorCode {
  invalid_input = 0,  ///< Malformed JSON, a bad pointer, a position out of range, a failed `test`.
  not_found = 1,      ///< Nothing is at that path.
  wrong_kind = 2,     ///< The edit or the type does not fit what is there.
  conflict = 3,       ///< One value was asked for where there are several.
  limit = 4,          ///< A limit of size, nesting or range was passed.
  damaged = 5,        ///< Bytes were cut or altered, or are not Aunar's.
  newer_format = 6,   ///< A later release wrote this.
  missing_base = 7,   ///< These changes follow others that have not been merged.
  diverged = 8,       ///< Two histories used one dot for different facts.
  misuse = 9,         ///< The call is not allowed at this moment.
  io = 10,            ///< The disk or the network failed.
  denied = 11,        ///< A token, key or certificate was refused.
};

/// What Aunar throws, besides `std::bad_alloc`. The call has changed nothing, unless it says otherwise.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  /// Where it is thrown, this takes less code. As a template, it leaves `{}` to the other.
  template <std::same_as<char> Char>
  Error(ErrorCode code, const Char* message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace aunar
