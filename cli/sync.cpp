#include "commands.hpp"
#include "interrupt.hpp"
#include "json_output.hpp"
#include "stores.hpp"
#include "terminal.hpp"
#ifdef AUNAR_WITH_NET
#include "net/link_flags.hpp"
#include "net/sync_link.hpp"
#endif

namespace aunar::cli {
namespace {

/// Prints the outcome of one round, with any kind of target.
void report_sync(const Arguments& arguments, const Store& store, std::uint64_t sent, std::uint64_t received) {
  if (!arguments.has("--json")) print("sent " + size_in_words(sent) + ", received " + size_in_words(received) + "\n");
  const std::size_t conflicts = note_conflicts(arguments, store);
  if (!arguments.has("--json")) return;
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
    if (std::exchange(seen, revisions) == revisions) continue;
    if (store.summary(selection) != other.summary(selection)) sync_once();
  }
}

void run_sync(const Arguments& arguments) {
  const std::string target = arguments.text("TARGET");
  std::error_code unknown;
  if (target.find("://") != std::string::npos || target.ends_with('/') ||
      std::filesystem::is_directory(target, unknown)) {
#ifdef AUNAR_WITH_NET
    return sync_over_link(arguments, [&](const Store& store, std::uint64_t sent, std::uint64_t received) {
      report_sync(arguments, store, sent, received);
    });
#else
    throw Error(ErrorCode::misuse,
                "this build syncs only with stores; one with AUNAR_BUILD_NET reaches folders and URLs");
#endif
  }
  if (!std::filesystem::exists(target, unknown)) {
    throw Error(ErrorCode::io, "there is no store or folder " + target +
                                   ": make one with `aunar init` or `mkdir`, or mount its drive");
  }
  if (arguments.has("--key-file")) throw UsageError("--key-file encrypts a mailbox, and TARGET is a store");
  sync_with_store(arguments);
}

}  // namespace

Command sync_command() {
  Command command{
      .name = "sync",
      .summary = "Give each side what the other has",
      .parameters = {store_parameter,
                     {"TARGET", "another store, a folder, ws[s]://HOST:PORT, s3://BUCKET/PREFIX or nats://HOST/BUCKET"},
                     {"[--watch]", "keep syncing until stopped"},
                     json_parameter,
                     only_doc_parameter,
                     prefix_parameter},
      .examples = {"aunar sync notes.db laptop.db"},
      .run = run_sync,
      .details =
          "It exits with 0 only when both sides have stored what the other had.\nA server's token comes from "
          "AUNAR_TOKEN.",
  };
#ifdef AUNAR_WITH_NET
  add_link_parameters(command);
#endif
  return command;
}

}  // namespace aunar::cli
