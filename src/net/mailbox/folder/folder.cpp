#include <aunar/error.hpp>

#include "net/mailbox/targets.hpp"
#include "platform/files.hpp"
#include "sync/mailbox/blob_name.hpp"

#include <system_error>

namespace aunar::detail {
namespace {

namespace fs = std::filesystem;

// A blob is written under a hidden name and then renamed, so that only a whole one is ever listed or copied.
constexpr std::string_view draft_prefix = ".";
constexpr std::string_view draft_suffix = ".tmp";
// No write takes this long, so an older draft was left by a crash.
constexpr std::chrono::hours abandoned_after{24};

bool is_draft(std::string_view name) {
  return name.starts_with(draft_prefix) && name.ends_with(draft_suffix) &&
         is_blob_name(name.substr(draft_prefix.size(), name.size() - draft_prefix.size() - draft_suffix.size()));
}

/// A regular file as a blob.
std::optional<Blob> describe_file(const fs::path& file) {
  std::optional<FileStatus> status = status_of(file);
  if (!status || !status->regular) return std::nullopt;
  return Blob{file.filename(), status->size, std::move(status->stamp)};
}

class FolderMailbox final : public Mailbox {
 public:
  explicit FolderMailbox(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] MailboxTraits traits() const override {
    return {.address = folder_, .poll = std::chrono::milliseconds(500), .removable = true, .put_replaces = true};
  }

  std::vector<Blob> list() override {
    std::vector<Blob> blobs;
    try {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
        const std::string name = entry.path().filename();
        if (is_draft(name)) remove_if_abandoned(entry);
        if (!may_be_blob(name)) continue;
        if (auto blob = describe_file(entry)) blobs.push_back(std::move(*blob));
      }
    } catch (const std::system_error& failure) {
      fail("list", failure.code());
    }
    return blobs;
  }

  std::optional<Bytes> get(const Blob& blob) override {
    try {
      return read_start(folder_ / blob.name, blob.size);
    } catch (const std::system_error& failure) {
      if (failure.code() == std::errc::no_such_file_or_directory) return std::nullopt;
      throw Error(ErrorCode::damaged, "it cannot be read: " + failure.code().message());
    }
  }

  Blob put(const std::string& name, ByteView content) override {
    const fs::path draft = folder_ / std::string(draft_prefix).append(name).append(draft_suffix);
    try {
      replace_durably(folder_ / name, draft, content);
    } catch (const std::system_error& failure) {
      fail_to_change("write to", failure.code());
    }
    return describe_file(folder_ / name).value_or(Blob{name, content.size()});
  }

  void remove(const Blob& blob) override {
    std::error_code failure;
    fs::remove(folder_ / blob.name, failure);
    if (failure) fail_to_change("delete from", failure);
  }

 private:
  static void remove_if_abandoned(const fs::directory_entry& draft) {
    std::error_code failure;
    const auto written = draft.last_write_time(failure);
    if (!failure && fs::file_time_type::clock::now() - written > abandoned_after) fs::remove(draft, failure);
  }

  [[noreturn]] void fail(const std::string& action, std::error_code cause) const {
    if (cause == std::errc::no_such_file_or_directory) {
      throw Error(ErrorCode::io, "there is no folder " + folder_.string() + ": make it, or mount its drive");
    }
    throw Error(ErrorCode::io, "cannot " + action + " the folder " + folder_.string() + ": " + cause.message());
  }

  [[noreturn]] void fail_to_change(const std::string& action, std::error_code cause) const {
    const std::string folder = "the folder " + folder_.string();
    switch (cause.value()) {
      case ENOSPC:
      case EDQUOT:
      case EFBIG:
        throw Error(ErrorCode::io, folder + " is full (" + cause.message() + "): make room, and sync again");
      case EROFS:
      case EACCES:
      case EPERM:
        throw Error(ErrorCode::io, folder + " is read-only (" + cause.message() + ")");
      default:
        fail(action, cause);
    }
  }

  fs::path folder_;
};

}  // namespace

std::unique_ptr<Mailbox> folder_mailbox(const std::filesystem::path& folder) {
  if (folder.empty()) throw Error(ErrorCode::invalid_input, "the target is empty: name a folder or a URL");
  // However the folder is spelt, a store must know it again.
  std::error_code unresolved;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(folder), unresolved);
  return std::make_unique<FolderMailbox>(((unresolved ? folder : resolved) / "").parent_path());
}

}  // namespace aunar::detail
