#include "platform/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace aunar::detail {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, int flags, mode_t mode = 0)
      : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {
    if (descriptor_ < 0) throw_errno();
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace

Bytes read_start(const std::filesystem::path& file, std::size_t limit) {
  const OpenFile in(file, O_RDONLY);
  Bytes content(limit);
  std::size_t size = 0;
  while (size < limit) {
    const ssize_t count = ::read(in.descriptor(), content.data() + size, limit - size);
    if (count == 0) break;
    if (count > 0) {
      size += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      throw_errno();
    }
  }
  content.resize(size);
  return content;
}

void write_new(const std::filesystem::path& file, ByteView content, mode_t mode) {
  const OpenFile out(file, O_WRONLY | O_CREAT | O_EXCL, mode);
  try {
    while (!content.empty()) {
      const ssize_t count = ::write(out.descriptor(), content.data(), content.size());
      if (count >= 0) {
        content = content.subspan(static_cast<std::size_t>(count));
      } else if (errno != EINTR) {
        throw_errno();
      }
    }
    if (::fsync(out.descriptor()) != 0) throw_errno();
  } catch (...) {
    ::unlink(file.c_str());
    throw;
  }
}

void flush_folder(const std::filesystem::path& folder) {
  const OpenFile entries(folder, O_RDONLY | O_DIRECTORY);
  // Network file systems answer EINVAL: they have no such flush, and need none.
  if (::fsync(entries.descriptor()) != 0 && errno != EINVAL) throw_errno();
}

}  // namespace aunar::detail
