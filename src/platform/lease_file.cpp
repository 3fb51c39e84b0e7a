#include "platform/lease_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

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

std::filesystem::path lease_file_for(FileIdentity store) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  const std::filesystem::path folder = lease_folder();
  if (boot.empty() || folder.empty()) return {};
  return folder / (boot + "-" + std::to_string(store.device) + "-" + std::to_string(store.inode));
}

std::optional<std::uint64_t> read_lease_file(const std::filesystem::path& file) noexcept {
  const int descriptor = ::open(file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return std::nullopt;
  std::uint64_t token = 0;
  const bool whole = ::read(descriptor, &token, sizeof token) == sizeof token;
  ::close(descriptor);
  return whole ? std::optional(token) : std::nullopt;
}

bool write_lease_file(const std::filesystem::path& file, std::uint64_t token) noexcept {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return false;
  const bool whole = ::write(descriptor, &token, sizeof token) == sizeof token;
  ::close(descriptor);
  return whole;
}

}  // namespace aunar::detail
