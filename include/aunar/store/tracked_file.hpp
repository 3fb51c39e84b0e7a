#pragma once

#include <aunar/store/store.hpp>

// What `aunar track` runs on.

namespace aunar::detail {

/// What one look at a tracked file did.
struct TrackReport {
  bool imported = false;
  bool written = false;
  /// An editor saved the file without the changes that had been written to it, and they were put back.
  bool restored = false;
  /// It was saved just as it had been before those changes, and that took them back.
  bool reverted = false;
  /// As `ImportOptions::on_kept`.
  std::vector<std::string> kept;
};

/// Keeps a JSON file and a document equal.
class TrackedFile {
 public:
  /// Messages call the file as `path` does. `keys` are as `ImportOptions::keys`.
  [[nodiscard]] static std::unique_ptr<TrackedFile> open(Store store, std::string_view document,
                                                         std::filesystem::path path, std::vector<std::string> keys,
                                                         const Limits& limits);
  virtual ~TrackedFile() = default;

  /// Imports what has changed in the file, and writes to it what has changed in the document. A missing file is made.
  /// Throws `Error` for a file that is invalid or cannot be read or written, and then has changed neither.
  virtual TrackReport look() = 0;
  /// Whether a look may find anything to do. It reads neither the file nor the document.
  [[nodiscard]] virtual bool may_have_changed() const = 0;
  [[nodiscard]] virtual bool is_missing() const = 0;
};

}  // namespace aunar::detail
