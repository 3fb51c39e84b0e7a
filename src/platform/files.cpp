#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace aunar::detail {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

/// Repeats a system call that a signal interrupts, and passes on the result of one that succeeds.
template <class Call>
auto checked(const Call& call) {
  for (;;) {
    if (const auto result = call(); result >= 0) return result;
    if (errno != EINTR) throw_errno();
  }
}

class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, int flags, mode_t mode = 0)
      : descriptor_(checked([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); })) {}
  /// Standard input.
  OpenFile() : descriptor_(checked([] { return ::dup(STDIN_FILENO); })) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

  std::size_t read(void* into, std::size_t size) const {
    return static_cast<std::size_t>(checked([&] { return ::read(descriptor_, into, size); }));
  }

  void write_all(ByteView content) const {
    while (!content.empty()) {
      const ssize_t count = checked([&] { return ::write(descriptor_, content.data(), content.size()); });
      content = content.subspan(static_cast<std::size_t>(count));
    }
  }

 private:
  int descriptor_;
};

void flush_folder(const std::filesystem::path& folder) {
  const OpenFile entries(folder, O_RDONLY | O_DIRECTORY);
  // Network file systems answer EINVAL: they have no such flush, and need none.
  if (::fsync(entries.descriptor()) != 0 && errno != EINVAL) throw_errno();
}

}  // namespace

std::optional<FileStatus> status_of(const std::filesystem::path& path, std::error_code& cause) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    cause = {errno, std::generic_category()};
    return std::nullopt;
  }
  const auto text = [](const timespec& time) {
    return std::to_string(time.tv_sec) + "." + std::to_string(time.tv_nsec);
  };
  return FileStatus{{status.st_dev, status.st_ino},
                    S_ISREG(status.st_mode),
                    static_cast<std::uint64_t>(status.st_size),
                    text(status.st_mtim) + " " + text(status.st_ctim)};
}

Bytes read_start(const std::filesystem::path& file, std::size_t limit) {
  const OpenFile in(file, O_RDONLY);
  Bytes content(limit);
  std::size_t size = 0;
  for (std::size_t count = 1; size < limit && count > 0; size += count) {
    count = in.read(content.data() + size, limit - size);
  }
  content.resize(size);
  return content;
}

std::string read_whole(const std::optional<std::filesystem::path>& file, FunctionRef<void(std::size_t)> check_size) {
  const OpenFile in = file ? OpenFile(*file, O_RDONLY) : OpenFile();
  std::string content;
  struct stat status{};
  checked([&] { return ::fstat(in.descriptor(), &status); });
  if (S_ISREG(status.st_mode)) {
    check_size(static_cast<std::size_t>(status.st_size));
    content.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t size = in.read(block.data(), block.size())) {
    check_size(content.size() + size);
    content.append(block.data(), size);
  }
  return content;
}

void replace_durably(const std::filesystem::path& file, const std::filesystem::path& draft, ByteView content,
                     Readers readers) {
  {
    const OpenFile out(draft, O_WRONLY | O_CREAT | O_EXCL, readers == Readers::owner ? 0600 : 0666);
    try {
      // Some file systems, FAT for one, have no permissions to keep.
      if (struct stat old{}; ::stat(file.c_str(), &old) == 0) ::fchmod(out.descriptor(), old.st_mode & 0777);
      out.write_all(content);
      checked([&] { return ::fsync(out.descriptor()); });
      std::filesystem::rename(draft, file);
    } catch (...) {
      ::unlink(draft.c_str());
      throw;
    }
  }
  flush_folder(file.parent_path());
}

void write_stream(const std::filesystem::path& stream, ByteView content) {
  OpenFile(stream, O_WRONLY).write_all(content);
}

}  // namespace aunar::detail
