#include "files.hpp"

#include "command.hpp"
#include "terminal.hpp"

#include <aunar/causal/dot.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

namespace aunar::cli {
namespace {

/// An open file, whose failures name what was being done.
class OpenFile {
 public:
  OpenFile(int descriptor, std::string_view verb, const std::string& name)
      : descriptor_(descriptor), open_error_(errno), failure_("cannot " + std::string(verb) + " " + name + ": ") {
    if (descriptor < 0) fail(open_error_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Passes on the result of a system call that succeeded.
  std::size_t check(ssize_t result) const {
    if (result < 0) fail(errno);
    return static_cast<std::size_t>(result);
  }

  void write_all(std::string_view content) const {
    while (!content.empty()) content.remove_prefix(check(write(descriptor_, content.data(), content.size())));
  }

 private:
  [[noreturn]] void fail(int cause) const {
    throw Error(ErrorCode::io, failure_ + std::generic_category().message(cause));
  }

  int descriptor_;
  int open_error_;
  std::string failure_;
};

/// Writes beside `path` and renames, keeping the permissions of the file that was there.
void replace_file(const std::string& path, std::string_view content, Output kind) {
  namespace fs = std::filesystem;
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::path partial = target.parent_path() / (".aunar-" + std::to_string(random_writer()) + ".partial");
  const mode_t mode = kind == Output::secret ? 0600 : 0666;
  const OpenFile file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), "write", path);
  try {
    // Some file systems, FAT for one, have no permissions to keep.
    if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(file.descriptor(), old.st_mode & 0777);
    file.write_all(content);
    file.check(fsync(file.descriptor()));
    file.check(rename(partial.c_str(), target.c_str()));
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  const OpenFile folder(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC), "write", path);
  if (fsync(folder.descriptor()) != 0 && errno != EINVAL) folder.check(-1);
}

/// The first bytes of a regular file, and nothing for anything else.
std::string start_of(const std::string& path) {
  std::error_code missing;
  if (path == "-" || !std::filesystem::is_regular_file(path, missing)) return {};
  const OpenFile file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "read", path);
  std::string start(4096, '\0');
  start.resize(file.check(read(file.descriptor(), start.data(), start.size())));
  return start;
}

bool is_key_file(const std::string& path) {
  const std::string start = start_of(path);
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string::npos && std::string_view(start).substr(first).starts_with("aunar-key-");
}

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string read_file(const std::string& path, const Limits& limits) {
  const std::string name = input_name(path);
  const OpenFile file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC), "read", name);
  const auto check_size = [&](std::size_t size) {
    if (size <= limits.max_input_bytes) return;
    throw Error(ErrorCode::limit, name + " is larger than the limit of " + counted(limits.max_input_bytes, "byte") +
                                      " for one input; --max-input raises it");
  };

  std::string content;
  struct stat status{};
  file.check(fstat(file.descriptor(), &status));
  if (S_ISREG(status.st_mode)) {
    check_size(static_cast<std::size_t>(status.st_size));
    content.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t size = file.check(read(file.descriptor(), block.data(), block.size()))) {
    check_size(content.size() + size);
    content.append(block.data(), size);
  }
  return content;
}

bool is_store_file(const std::string& path) { return start_of(path).starts_with("SQLite format 3"); }

void write_file(const std::string& path, std::string_view content, Output kind) {
  if (path == "-") {
    if (kind != Output::text && output_is_terminal()) {
      throw UsageError("this is not for a terminal; name a file, or redirect the output");
    }
    print(content);
    return;
  }
  std::error_code missing;
  const auto status = std::filesystem::status(path, missing);
  if (exists(status) && !is_regular_file(status)) {
    // A pipe or a device cannot be replaced.
    OpenFile(open(path.c_str(), O_WRONLY | O_CLOEXEC), "write", path).write_all(content);
  } else if (exists(status) && kind == Output::secret) {
    throw Error(ErrorCode::io, path + " already exists, and is left as it is; choose another name");
  } else if (is_store_file(path)) {
    throw Error(ErrorCode::io, path + " is a store, and is left as it is; choose another name for the output");
  } else if (is_key_file(path)) {
    throw Error(ErrorCode::io, path + " is a key, and is left as it is; choose another name for the output");
  } else {
    replace_file(path, content, kind);
  }
}

}  // namespace aunar::cli
