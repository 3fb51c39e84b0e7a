#include "commands.hpp"
#include "files.hpp"

#include <aunar/net/key.hpp>

namespace aunar::cli {

Command keygen_command() {
  return {
      .name = "keygen",
      .summary = "Make a key for --key-file, which encrypts bundles and mailboxes",
      .parameters = {{"-o FILE", "where to write it, or - for standard output; it never replaces a file"}},
      .examples = {"aunar keygen -o team.key"},
      .run =
          [](const Arguments& arguments) {
            write_file(arguments.text("-o"), Key::generate().text() + "\n", Output::secret);
          },
      .details = "Give each device a copy. If every copy is lost, so is all that it encrypted.",
  };
}

}  // namespace aunar::cli
