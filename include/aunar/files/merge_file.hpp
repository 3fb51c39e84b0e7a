#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace aunar {

struct MergeFileOptions {
  /// As `ImportOptions::keys`.
  std::vector<std::string> keys;
  /// What an error calls each text.
  std::string base_name = "base";
  std::string our_name = "ours";
  std::string their_name = "theirs";
};

struct MergedFile {
  /// Each conflict stands between git's markers. Taking either side of every one leaves valid JSON.
  std::string text;
  std::size_t conflicts = 0;
};

/// Merges two edits of a JSON text, and changes only the bytes of what changed: key order, layout, spelling and
/// comments stay. The texts may have comments and trailing commas. A blank `base` means that both sides added the file.
/// Throws `Error` as `parse_json` does, with the text's name first. O(size x depth) at worst.
[[nodiscard]] MergedFile merge_file(std::string_view base, std::string_view ours, std::string_view theirs,
                                    const MergeFileOptions& options = {});

}  // namespace aunar
