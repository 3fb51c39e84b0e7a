#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/function_ref.hpp>

#include <filesystem>
#include <optional>
#include <string>

// A failure here throws `std::system_error`, so that the caller can word the cause.

namespace aunar::detail {

/// Which file a path leads to.
struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool operator==(const FileIdentity&) const = default;
};

struct FileStatus {
  FileIdentity identity;
  bool regular = false;
  std::uint64_t size = 0;
  /// Has the time of its last change of any kind, which no program can set back.
  std::string stamp;

  bool operator==(const FileStatus&) const = default;
};

/// Of what `path` leads to, or nothing and the cause.
[[nodiscard]] std::optional<FileStatus> status_of(const std::filesystem::path& path, std::error_code& cause);
[[nodiscard]] inline std::optional<FileStatus> status_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return status_of(path, ignored);
}

/// At most the first `limit` bytes of a file.
[[nodiscard]] Bytes read_start(const std::filesystem::path& file, std::size_t limit);
/// All of a file or, with none named, of standard input. `check_size` is shown each size before it takes any memory.
[[nodiscard]] std::string read_whole(const std::optional<std::filesystem::path>& file,
                                     FunctionRef<void(std::size_t)> check_size);

/// Who may read a file that is new.
enum class Readers { usual, owner };

/// Writes `draft`, which must not exist, and renames it to `file` in the same folder. So `file` is whole and durable,
/// or as it was, and no draft is left. It keeps the permissions of a file that was there.
void replace_durably(const std::filesystem::path& file, const std::filesystem::path& draft, ByteView content,
                     Readers readers = Readers::usual);
/// Writes to a pipe or a device.
void write_stream(const std::filesystem::path& stream, ByteView content);

}  // namespace aunar::detail
