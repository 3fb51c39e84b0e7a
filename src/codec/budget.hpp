#pragma once

#include <aunar/error.hpp>
#include <aunar/limits.hpp>

#include <string>

namespace aunar::detail {

/// Counts the memory that decoding one input takes, where a few bytes can stand for many.
class Budget {
 public:
  Budget(const Limits& limits, std::size_t already_spent) : limit_(limits.max_input_bytes) { spend(already_spent); }

  /// Throws `Error` (limit) once the input has passed its limit.
  void spend(std::size_t bytes) {
    if (bytes > limit_ - spent_) {
      throw Error(ErrorCode::limit, "decoded, the input passes the limit of " + std::to_string(limit_) + " bytes");
    }
    spent_ += bytes;
  }

 private:
  std::size_t limit_;
  std::size_t spent_ = 0;
};

}  // namespace aunar::detail
