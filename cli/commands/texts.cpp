// The commands that edit a text, and its marks.

#include "commands.hpp"
#include "history/past.hpp"
#include "json_input.hpp"
#include "json_output.hpp"
#include "stores.hpp"
#include "terminal.hpp"

namespace aunar::cli {
namespace {

const Parameter text_parameter{"PATH", "the text's JSON Pointer, such as /notes/0/body"};
const Parameter from_parameter{"FROM", "where the range starts, from 0"};
const Parameter to_parameter{"TO", "the position just after it"};
const Parameter name_parameter{"NAME", "the mark's name, such as bold, link or comment:7"};
const Parameter range_unit_parameter{"[--unit code-points|utf8|utf16]",
                                     "what FROM and TO count; code points by default"};

Unit unit_of(const Arguments& arguments) {
  return arguments.choice<Unit>("--unit",
                                {{"code-points", Unit::code_points}, {"utf8", Unit::utf8}, {"utf16", Unit::utf16}});
}

void run_splice(const Arguments& arguments) {
  const std::string path = arguments.text("PATH");
  const std::size_t at = arguments.natural("AT");
  const std::size_t deleted = arguments.natural("DELETE");
  const Unit unit = unit_of(arguments);
  change_document(
      arguments, [&](Transaction& tx) { tx.splice(path, at, deleted, arguments.text("TEXT"), unit); }, path);
}

/// A null value takes the mark away.
void mark_range(const Arguments& arguments, const Json& value) {
  const std::string path = arguments.text("PATH");
  const std::size_t from = arguments.natural("FROM");
  const std::size_t to = arguments.natural("TO");
  const Unit unit = unit_of(arguments);
  const auto expand = arguments.choice<Expand>(
      "--expand",
      {{"after", Expand::after}, {"before", Expand::before}, {"both", Expand::both}, {"none", Expand::none}});
  change_document(
      arguments, [&](Transaction& tx) { tx.mark(path, from, to, arguments.text("NAME"), value, expand, unit); }, path);
}

void run_mark(const Arguments& arguments) {
  if (arguments.has("--string") && !arguments.has("VALUE")) throw UsageError("--string needs a VALUE");
  mark_range(arguments, arguments.has("VALUE") ? value_of(arguments) : Json(true));
}

void run_unmark(const Arguments& arguments) { mark_range(arguments, nullptr); }

void run_spans(const Arguments& arguments) {
  const std::string path = arguments.text("PATH");
  const Progress progress("Reading " + arguments.text("STORE"));
  Json spans;
  read_document(arguments, path, [&](const Document& document) { spans = document.spans(path); });
  print_json(spans);
}

}  // namespace

Command splice_command() {
  return {
      .name = "splice",
      .summary = "Delete and insert in a text",
      .parameters = {store_parameter,
                     text_parameter,
                     {"AT", "the position, from 0"},
                     {"DELETE", "how much to delete there"},
                     {"TEXT", "what to insert there, taken as it is"},
                     {"[--unit code-points|utf8|utf16]", "what AT and DELETE count; code points by default"},
                     doc_parameter},
      .examples = {"aunar splice notes.db /body 0 0 'Dear Ana,'"},
      .run = run_splice,
  };
}

Command mark_command() {
  return {
      .name = "mark",
      .summary = "Format a range of a text",
      .parameters = {store_parameter,
                     text_parameter,
                     from_parameter,
                     to_parameter,
                     name_parameter,
                     {"[VALUE]", "JSON if it parses as JSON, else a string; true by default"},
                     string_parameter,
                     {"[--expand after|before|both|none]", "which ends take in what is typed there; after by default"},
                     range_unit_parameter,
                     doc_parameter},
      .examples = {"aunar mark notes.db /body 5 8 bold",
                   "aunar mark notes.db /body 5 8 link /people/ana --expand none"},
      .run = run_mark,
      .details = "It replaces the marks of that name in the range, and leaves the others. A VALUE of null unmarks.",
  };
}

Command unmark_command() {
  return {
      .name = "unmark",
      .summary = "Take a mark off a range of a text",
      .parameters = {store_parameter,
                     text_parameter,
                     from_parameter,
                     to_parameter,
                     name_parameter,
                     {"[--expand after|before|both|none]", "what `aunar mark` was given; after by default"},
                     range_unit_parameter,
                     doc_parameter},
      .examples = {"aunar unmark notes.db /body 5 8 bold"},
      .run = run_unmark,
  };
}

Command spans_command() {
  return with_server_flags({
      .name = "spans",
      .summary = "Print a text with its marks",
      .parameters = {store_parameter, text_parameter, at_parameter, doc_parameter},
      .examples = {"aunar spans notes.db /body"},
      .run = run_spans,
      .details = R"(It prints a Quill Delta, with one entry for each run of equal marks:
  [{"insert":"Dear "},{"attributes":{"bold":true},"insert":"Ana"}])",
  });
}

}  // namespace aunar::cli
