#include "history/readable_diff.hpp"

#include "history/layout.hpp"
#include "json_output.hpp"
#include "terminal.hpp"

#include <aunar/error.hpp>

#include <algorithm>

namespace aunar::cli {
namespace {

// In code points.
constexpr std::size_t context_size = 30;
// In bytes. A longer value is indented over several lines.
constexpr std::size_t longest_line = 76;

/// JSON text, with each of its lines after `sign`.
std::string signed_lines(char sign, std::string_view json) {
  std::string lines;
  while (!json.empty()) {
    const std::string_view line = json.substr(0, json.find('\n'));
    lines += inked(std::string{sign, ' '}.append(line), sign == '+' ? Ink::added : Ink::removed) + "\n";
    json.remove_prefix(std::min(json.size(), line.size() + 1));
  }
  return lines;
}

std::string value_lines(char sign, const Json& value) {
  const std::string line = plain_json(value);
  return signed_lines(sign, line.size() <= longest_line ? line : plain_json(value, true));
}

/// As it stands between the quotes of a JSON string.
std::string escaped(std::string_view text) {
  const std::string quoted = Json(text).dump();
  return quoted.substr(1, quoted.size() - 2);
}

/// `shown` in place of `size` code points of `text`, with some of those on either side.
std::string in_context(std::string_view text, std::size_t at, std::size_t size, const std::string& shown) {
  const std::size_t start = at - std::min(at, context_size);
  const std::string_view rest = code_points(text, at + size);
  const std::string_view after = code_points(rest, 0, context_size);
  return (start > 0 ? "  …" : "  ") + inked(escaped(code_points(text, start, at - start))) + shown +
         inked(escaped(after)) + (after.size() < rest.size() ? "…\n" : "\n");
}

std::string splice_lines(std::string_view text, const Json& operation) {
  const auto at = operation.at("at").get<std::size_t>();
  const auto deleted = operation.value<std::size_t>("delete", 0);
  const std::string inserted = operation.value("text", "");
  std::string shown;
  if (deleted > 0) shown += inked("[-" + escaped(code_points(text, at, deleted)) + "-]", Ink::removed);
  if (!inserted.empty()) shown += inked("{+" + escaped(inserted) + "+}", Ink::added);
  return in_context(text, at, deleted, shown);
}

std::string format_lines(std::string_view text, const Json& operation) {
  const auto from = operation.at("from").get<std::size_t>();
  const std::size_t size = operation.at("to").get<std::size_t>() - from;
  const Json& marks = operation.at("attributes");
  const std::string range =
      plain_json(code_points(text, from, std::min(size, context_size))) + (size > context_size ? "…" : "");
  return "  " + inked(range) +
         inked(marks.empty() ? " now has no marks" : " now has the marks " + plain_json(marks), Ink::id) + "\n";
}

/// What shows at a path, if anything does. A patch counts the members of a set, as of an array.
std::optional<Json> value_at(const Document& state, const std::string& path) {
  try {
    return state.to_json(path, OnConflict::mark);
  } catch (const Error&) {
    if (path.empty()) return std::nullopt;
    const std::size_t last = path.rfind('/');
    const std::optional<Json> outer = value_at(state, path.substr(0, last));
    const Json::json_pointer inner(path.substr(last));
    return outer && outer->is_array() && outer->contains(inner) ? std::optional(outer->at(inner)) : std::nullopt;
  }
}

/// Applies one operation, and says what it did.
std::string apply_and_show(Document& state, const Json& operation) {
  const std::string op = operation.at("op");
  const std::string path = operation.at("path");
  // A diff adds only where nothing is replaced.
  const std::optional<Json> before = op == "add" || op == "move" ? std::nullopt : value_at(state, path);
  const Json spans = op == "format" ? state.spans(path) : Json();
  state.edit([&](Transaction& tx) { tx.patch(Json::array({operation})); });

  const std::string text = before && before->is_string() ? before->get<std::string>() : "";
  if (op == "splice") return splice_lines(text, operation);
  if (op == "format") return state.spans(path) == spans ? "" : format_lines(text, operation);
  if (op == "move") return "  " + inked("moved from " + operation.at("from").get<std::string>(), Ink::id) + "\n";
  return (before ? value_lines('-', *before) : "") + (op == "remove" ? "" : value_lines('+', operation.at("value")));
}

}  // namespace

std::string readable_diff(Document state, const Json& operations) {
  std::string lines;
  std::optional<std::string> heading;
  for (const Json& operation : operations) {
    const std::string path = operation.at("path");
    const std::string shown = apply_and_show(state, operation);
    if (shown.empty()) continue;
    if (std::exchange(heading, path) != path) lines += inked(path_in_words(path), Ink::strong) + "\n";
    lines += shown;
  }
  return lines;
}

}  // namespace aunar::cli
