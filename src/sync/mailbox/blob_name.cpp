#include "sync/mailbox/blob_name.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cinttypes>
#include <cstdio>

namespace aunar::detail {
namespace {

constexpr std::size_t generation_digits = 10;
constexpr std::size_t stem_size = generation_digits + 1 + 16;
// Enough for a thousand blobs a second for thirty years. Past it names only stop sorting by age, which loses nothing.
constexpr std::uint64_t last_generation = (std::uint64_t{1} << 4 * generation_digits) - 1;
constexpr std::string_view blob_extension = ".aunar";

bool starts_with_stem(std::string_view name) noexcept {
  const auto hexadecimal = [](std::string_view digits) {
    return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  };
  return name.size() >= stem_size && name[generation_digits] == '-' && hexadecimal(name.substr(0, generation_digits)) &&
         hexadecimal(name.substr(generation_digits + 1, stem_size - generation_digits - 1));
}

}  // namespace

std::string blob_name_after(std::string_view latest, std::uint64_t random) {
  std::uint64_t generation = 0;
  std::from_chars(latest.data(), latest.data() + latest.size(), generation, 16);
  std::array<char, stem_size + 1> stem{};
  std::snprintf(stem.data(), stem.size(), "%010" PRIx64 "-%016" PRIx64, std::min(generation + 1, last_generation),
                random);
  return std::string(stem.data()).append(blob_extension);
}

bool is_blob_name(std::string_view name) noexcept {
  return starts_with_stem(name) && name.substr(stem_size) == blob_extension;
}

bool may_be_blob(std::string_view name) noexcept {
  // Sync tools, editors and macOS keep their drafts and notes under such names.
  if (name.starts_with('.') || name.starts_with('~') || name.ends_with(".tmp")) return false;
  for (; name.size() >= stem_size; name.remove_prefix(1)) {
    if (starts_with_stem(name)) return true;
  }
  return false;
}

}  // namespace aunar::detail
