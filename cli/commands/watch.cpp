#include "commands.hpp"
#include "json_output.hpp"
#include "stores.hpp"
#include "terminal.hpp"
#include "watching.hpp"

#include <algorithm>

namespace aunar::cli {
namespace {

void print_event(const Event& event, bool with_marks) {
  std::string lines;
  for (const Edit& edit : event.edits) lines += json_line(to_patch(edit)) + "\n";
  if (with_marks) {
    for (const Formatting& formatting : event.marks) lines += json_line(format_patch(formatting)) + "\n";
  }
  print(lines);

  for (const Conflict& conflict : event.closed) {
    if (std::ranges::find(event.opened, conflict.path, &Conflict::path) != event.opened.end()) continue;
    note("conflict settled at " + path_in_words(conflict.path));
  }
  for (const Conflict& conflict : event.opened) note("conflict at " + path_in_words(conflict.path));
}

/// Only the last line has the new cursor, so that a reader who stops at any line misses nothing.
void print_changes(const Store& store, const Changes& changes, const std::string& earlier_cursor) {
  const std::vector<std::string>& names = changes.documents;
  std::size_t printed = 0;
  const auto print_line = [&](Json line) {
    line["cursor"] = printed == names.size() ? changes.cursor : earlier_cursor;
    print(json_line(line) + "\n");
  };
  if (changes.restarted) {
    note("the store cannot tell what has changed, as after a restore, so all of its documents follow");
    print_line({{"restarted", true}});
  }
  const auto print_removals_until = [&](std::size_t end) {
    while (printed < end) print_line({{"document", names[printed++]}, {"op", "remove"}, {"path", ""}});
  };
  if (names.empty()) return;
  store.find({.selection = {.documents = names}}, [&](Found found) {
    print_removals_until(static_cast<std::size_t>(std::ranges::lower_bound(names, found.name) - names.begin()));
    print_line({{"document", names[printed++]}, {"op", "add"}, {"path", ""}, {"value", std::move(found.value)}});
  });
  print_removals_until(names.size());
}

void watch_selection(const Arguments& arguments) {
  for (const std::string_view other : {"PATH", "--marks"}) {
    arguments.at_most_one_of({"--prefix", other});
    arguments.at_most_one_of({"--since", other});
  }
  Watching watching(arguments);
  const Store& store = watching.store();
  const Selection selection = selection_of(arguments);
  // Any one name gives the present cursor, with no list of all.
  std::string cursor = arguments.has("--since") ? arguments.text("--since") : store.changes({{"main"}}).cursor;
  watching.run([&] {
    const Changes changes = store.changes(selection, cursor);
    print_changes(store, changes, std::exchange(cursor, changes.cursor));
  });
}

void run_watch(const Arguments& arguments) {
  if (arguments.has("--prefix") || arguments.has("--since")) return watch_selection(arguments);
  Watching watching(arguments);
  std::vector<Event> events;
  const Subscription subscription =
      watching.store().document(document_name(arguments)).subscribe(arguments.text("PATH"), [&](const Event& event) {
        events.push_back(event);
      });
  watching.run([&] {
    for (const Event& event : std::exchange(events, {})) print_event(event, arguments.has("--marks"));
  });
}

}  // namespace

Command watch_command() {
  return {
      .name = "watch",
      .summary = "Print each change, by any process, as a line of JSON Patch",
      .parameters = {store_parameter,
                     {"[PATH]", "only changes at and under this JSON Pointer"},
                     {"[--marks]", "also print the formatting of texts, as `format` operations"},
                     doc_parameter,
                     {"[--prefix TEXT]", "watch all documents whose names start with this, new ones too"},
                     {"[--since CURSOR]", "start with what has changed since a line's cursor; '' is from the start"}},
      .examples = {"aunar watch notes.db /todo", "aunar watch plant.db --prefix asset/"},
      .run = run_watch,
      .details =
          "`aunar patch` applies the lines to a copy that was imported from what `get` printed.\n"
          "With --marks, each change of formatting reaches that copy too.\n"
          "Conflicts that open and close are noted on standard error.\n"
          "With --prefix or --since, each line adds or removes a whole document, and has its name and a cursor.",
  };
}

}  // namespace aunar::cli
