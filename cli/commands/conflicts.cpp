#include "commands.hpp"
#include "json_output.hpp"
#include "stores.hpp"
#include "terminal.hpp"

#include <array>

namespace aunar::cli {
namespace {

Json conflicts_as_json(std::vector<Conflict> conflicts) {
  Json list = Json::array();
  for (Conflict& conflict : conflicts) {
    Json& entry = list.emplace_back();
    entry["path"] = conflict.path;
    entry["kind"] = std::array{"values", "removed", "overlap"}.at(static_cast<std::size_t>(conflict.kind));
    entry["values"] = Json::array();
    for (Value& value : conflict.values) entry["values"].push_back(std::move(value.json));
  }
  return list;
}

std::string conflict_in_words(const Conflict& conflict) {
  const bool removed = conflict.kind == ConflictKind::removed;
  std::string text = printable(conflict_heading(conflict)) + "\n";
  for (std::size_t index = 0; index < conflict.values.size(); ++index) {
    text += "  " + (removed ? "remains" : std::to_string(index)) + ": " + json_line(conflict.values[index].json) + "\n";
  }
  return text;
}

void run_conflicts(const Arguments& arguments) {
  const Progress progress("Reading " + arguments.text("STORE"));
  auto conflicts = open_store(arguments, OpenMode::read_only)
                       .document(document_name(arguments))
                       .conflicts(arguments.text("PATH"), syntax_of(arguments));
  if (arguments.has("--json")) {
    print_json(conflicts_as_json(std::move(conflicts)));
    return;
  }
  for (const Conflict& conflict : conflicts) print(conflict_in_words(conflict));
  if (output_is_terminal()) note(conflicts.empty() ? "no conflicts" : "`aunar resolve` settles each");
}

void run_resolve(const Arguments& arguments) {
  arguments.at_most_one_of({"--keep", "--with", "--restore", "--drop"});
  const std::string path = arguments.text("PATH");
  if (arguments.has("--keep")) {
    const std::size_t index = arguments.natural("--keep");
    change_document(arguments, [&](Transaction& tx) { tx.keep(path, index); });
  } else if (arguments.has("--with")) {
    const auto rule = arguments.choice<Rule>("--with", {{"max", Rule::max}, {"min", Rule::min}, {"sum", Rule::sum}});
    change_document(arguments, [&](Transaction& tx) { tx.resolve(path, rule); });
  } else if (arguments.has("--restore")) {
    change_document(arguments, [&](Transaction& tx) { tx.restore(path); });
  } else if (arguments.has("--drop")) {
    change_document(arguments, [&](Transaction& tx) { tx.drop(path); });
  } else {
    throw UsageError("say how to settle it: --keep N, --with max|min|sum, --restore or --drop");
  }
}

}  // namespace

Command conflicts_command() {
  return {
      .name = "conflicts",
      .summary = "List the open conflicts",
      .parameters = {store_parameter,
                     {"[PATH]", "only those at and under this JSON Pointer"},
                     json_parameter,
                     doc_parameter,
                     typed_parameter},
      .examples = {"aunar conflicts notes.db"},
      .run = run_conflicts,
  };
}

Command resolve_command() {
  return {
      .name = "resolve",
      .summary = "Settle one conflict",
      .parameters = {store_parameter,
                     {"PATH", "the conflict's path, as `aunar conflicts` gives it"},
                     {"[--keep N]", "keep the value with this number, from 0"},
                     {"[--with max|min|sum]", "settle the values by a rule"},
                     {"[--restore]", "show the remains of what was removed again; or keep all of overlapping edits"},
                     {"[--drop]", "drop those remains for good"},
                     doc_parameter},
      .examples = {"aunar resolve notes.db /color --keep 0", "aunar resolve notes.db /tasks/t1 --restore"},
      .run = run_resolve,
      .details =
          "Two replicas that each settle by sum can count a value twice. A counter never does: see `aunar incr`.",
  };
}

}  // namespace aunar::cli
