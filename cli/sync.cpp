#include "commands.hpp"
#include "interrupt.hpp"
#include "json_output.hpp"
#include "stores.hpp"
#include "terminal.hpp"

namespace aunar::cli {
namespace {

/// Prints the outcome of one round, with any kind of target.
void report_sync(const Arguments& arguments, const Store& store, std::uint64_t sent, std::uint64_t received) {
  if (!arguments.has("--json")) print("sent " + size_in_words(sent) + ", received " + size_in_words(received) + "\n");
  const std::size_t conflicts = note_conflicts(store, selection_of(arguments));
  if (arguments.has("--json"))
    print_json({{"sent_bytes", sent}, {"received_bytes", received}, {"conflicts", conflicts}});
}

void sync_with_store(const Arguments& arguments) {
  std::optional<Interrupt> interrupt;
  if (arguments.has("--watch")) interrupt.emplace();
  Store store = open_store(arguments);
  Store other = open_store(arguments, arguments.text("TARGET"), OpenMode::existing);
  if (std::filesystem::equivalent(store.path(), other.path())) throw UsageError("STORE and TARGET are the same file");

  const Selection selection = selection_of(arguments);
  const auto sync_once = [&] {
    const Progress progress("Syncing with " + arguments.text("TARGET"));
    const StoreSync outcome = store.sync(other, selection);
    report_sync(arguments, store, outcome.sent_bytes, outcome.received_bytes);
  };
  sync_once();

  std::optional<std::pair<std::uint64_t, std::uint64_t>> seen;
  while (interrupt && !interrupt->wait(std::chrono::milliseconds(50))) {
    const std::pair revisions(store.revision(), other.revision());
    if (std::exchange(seen, revisions) != revisions && store.summary(selection) != other.summary(selection))
      sync_once();
  }
}

void run_sync(const Arguments& arguments) {
  const std::string target = arguments.text("TARGET");
  std::error_code unknown;
  if (target.find("://") != std::string::npos || std::filesystem::is_directory(target, unknown)) {
    throw Error(ErrorCode::misuse,
                "this build syncs only with stores; one with AUNAR_BUILD_NET reaches folders and URLs");
  }
  sync_with_store(arguments);
}

}  // namespace

Command sync_command() {
  return {
      .name = "sync",
      .summary = "Give each side what the other has",
      .parameters = {store_parameter,
                     {"TARGET", "another store"},
                     {"[--watch]", "keep syncing until stopped"},
                     json_parameter,
                     only_doc_parameter,
                     prefix_parameter},
      .examples = {"aunar sync notes.db laptop.db"},
      .run = run_sync,
      .details = "It exits with 0 only when both sides have stored what the other had.",
  };
}

}  // namespace aunar::cli
