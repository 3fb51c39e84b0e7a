#pragma once

// What merges have removed from around remains (`Conflict::was`), in one record for each document that has any.
// These calls work within a transaction.

#include "store/file/catalogue.hpp"
#include "store/file/records.hpp"

namespace aunar::detail {

inline constexpr std::string_view removed_prefix = "aunar.was.";

/// For `keep_removed`.
[[nodiscard]] inline Bytes read_removed(StoreFile& file, const Head& head) {
  return head.may_have_conflicts ? peek_record(file, std::string(removed_prefix) + head.name) : Bytes();
}

inline void write_removed(StoreFile& file, std::string_view document, ByteView removed) {
  write_record(file, std::string(removed_prefix).append(document), removed);
}

inline void drop_all_removed(StoreFile& file) {
  for (const std::string& key : record_keys(file, removed_prefix)) write_record(file, key, {});
}

}  // namespace aunar::detail
