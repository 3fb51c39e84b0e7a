#include "net/server_history.hpp"

#include "net/link_flags.hpp"
#include "stores.hpp"
#include "terminal.hpp"

namespace aunar::cli {
namespace {

/// A folder that only this user can read, and that goes with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / ("aunar-" + in_hex(random_writer()))) {
    std::filesystem::create_directory(path_);
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace

void add_server_history_parameters(Command& command) {
  command.parameters.push_back({"[--from URL]", "read the history that this server keeps; AUNAR_TOKEN is its token"});
  add_server_parameters(command);
}

History server_history(const Arguments& arguments) {
  const std::string url = arguments.text("--from");
  if (target_kind(url) != TargetKind::server) throw UsageError("--from takes a server: ws://… or wss://…");
  const std::string name = document_name(arguments);
  LinkOptions options = link_options(arguments);
  options.selection.documents = {name};
  const std::chrono::milliseconds timeout = options.timeout;
  // A link syncs its store, and a command that reads must not.
  const ScratchFolder scratch;
  return connect(Store::open(scratch.path() / "store", {.limits = arguments.limits()}), url, std::move(options))
      .history(name, timeout);
}

}  // namespace aunar::cli
