// The standard library's clock, replaced by one that tests can move.

#include <atomic>
#include <ctime>

#include "store_history/support.hpp"

namespace {
std::atomic<std::int64_t> moved_ms = 0;
}

// NOLINTNEXTLINE(cert-dcl58-cpp): the linker prefers this to the library's own.
std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  std::timespec real{};
  std::ignore = std::timespec_get(&real, TIME_UTC);
  return time_point(seconds(real.tv_sec) + nanoseconds(real.tv_nsec) + milliseconds(moved_ms.load()));
}

void aunar::testing::move_clock(std::chrono::milliseconds by) { moved_ms += by.count(); }
