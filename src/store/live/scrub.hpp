#pragma once

#include "store/file/store_file.hpp"

namespace aunar::detail {

/// Has the file scrubbed once the present transaction is committed. A record says so, which outlasts a kill.
void owe_scrub(StoreFile& file);

/// Zeroes the bytes of a file that no row uses.
///
/// `secure_delete` clears a row where it is deleted, and not the copies that it left when it moved between pages. Any
/// page may have one, so a scrub reads the whole file. It writes only the pages that have something to clear.
class Scrubber {
 public:
  /// Finds out whether a scrub is owed, at the end of a write. It costs nothing while the records stay the same.
  void look(StoreFile& file);
  /// Does that one in a transaction of its own. If it fails or is killed, a later writer does it.
  void run_if_owed(StoreFile& file);

 private:
  bool owed_ = false;
  /// `StoreRow::records` at the last look.
  std::uint64_t records_ = 0;
};

}  // namespace aunar::detail
