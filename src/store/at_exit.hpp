#pragma once

#include <utility>

namespace aunar::detail {

/// Calls a function that does not throw when its scope is left, by any way.
template <class Function>
class AtExit {
 public:
  explicit AtExit(Function function) noexcept : function_(std::move(function)) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { function_(); }

 private:
  Function function_;
};

}  // namespace aunar::detail
