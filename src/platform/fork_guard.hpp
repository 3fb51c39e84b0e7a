#pragma once

namespace aunar::detail {

/// Makes a `fork` on another thread wait while it lives, for up to two seconds. SQLite keeps its locks in the memory of
/// the process, so a child that was born while another thread held one could never use that file.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

}  // namespace aunar::detail
