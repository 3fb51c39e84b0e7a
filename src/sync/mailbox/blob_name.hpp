#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace aunar::detail {

// A blob is named `GGGGGGGGGG-RRRRRRRRRRRRRRRR.aunar`, in lower-case hexadecimal. R is random. G, its generation, is
// one more than the greatest that its writer found, so a blob sorts after all those that it builds on or replaces.

/// A name that sorts after `latest`, which is a blob's name or empty.
[[nodiscard]] std::string blob_name_after(std::string_view latest, std::uint64_t random);

/// Whether a replica wrote this very name. Nothing else is ever deleted.
[[nodiscard]] bool is_blob_name(std::string_view name) noexcept;

/// Whether this is a blob or a renamed copy of one, and not hidden or unfinished. Nothing else is ever read.
[[nodiscard]] bool may_be_blob(std::string_view name) noexcept;

}  // namespace aunar::detail
