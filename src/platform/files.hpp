#pragma once

#include <aunar/codec/bytes.hpp>

#include <sys/types.h>

#include <filesystem>

namespace aunar::detail {

// Each of these throws `std::system_error`, so that its caller can word the cause.

/// At most the first `limit` bytes of a file.
[[nodiscard]] Bytes read_start(const std::filesystem::path& file, std::size_t limit);

/// Makes a file that does not exist yet, and flushes it to the disk. If that fails, no file is left.
void write_new(const std::filesystem::path& file, ByteView content, mode_t mode);

/// Flushes a folder's entries to the disk.
void flush_folder(const std::filesystem::path& folder);

}  // namespace aunar::detail
