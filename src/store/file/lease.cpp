#include "store/file/lease.hpp"

#include <aunar/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace aunar::detail {
namespace {

/// Makes `folder` if it is missing, and says whether it is this user's alone.
bool make_private(const std::filesystem::path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::filesystem::path lease_folder() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");  // NOLINT(concurrency-mt-unsafe): we never set a variable.
  if (runtime != nullptr && runtime[0] == '/') {
    if (auto folder = std::filesystem::path(runtime) / "aunar"; make_private(folder)) return folder;
  }
  std::filesystem::path folder = "/dev/shm/aunar-" + std::to_string(::geteuid());
  return make_private(folder) ? folder : "";
}

}  // namespace

Lease::Lease(FileIdentity store) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  if (const std::filesystem::path folder = lease_folder(); !boot.empty() && !folder.empty()) {
    file_ = folder / (boot + "-" + std::to_string(store.device) + "-" + std::to_string(store.inode));
  }
}

bool Lease::holds(std::uint64_t token) const { return (in_memory_ != 0 && token == in_memory_) || file_holds(token); }

// The file is opened for each use, so that all processes agree on it even after a logout has removed it.
bool Lease::file_holds(std::uint64_t token) const {
  const int descriptor = ::open(file_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return false;
  std::uint64_t held = 0;
  const bool whole = ::read(descriptor, &held, sizeof held) == sizeof held;
  ::close(descriptor);
  return whole && held == token;
}

void Lease::renew(std::uint64_t replaced, std::uint64_t token) {
  in_memory_ = 0;
  const int descriptor = ::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (descriptor >= 0) {
    const bool whole = ::write(descriptor, &token, sizeof token) == sizeof token;
    ::close(descriptor);
    if (whole) return;
  }
  if (file_holds(replaced)) throw Error(ErrorCode::io, "cannot write the writer's lease, " + file_.string());
  in_memory_ = token;
}

}  // namespace aunar::detail
