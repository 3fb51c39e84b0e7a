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

/// The members that only `these` have.
std::string members_only_in(char sign, const Json& these, const Json& those) {
  std::string lines;
  for (const Json& member : these) {
    if (std::ranges::find(those, member) == those.end()) lines += value_lines(sign, member);
  }
  return lines;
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

std::string mark_lines(std::string_view text, const Json& operation) {
  const auto from = operation.at("from").get<std::size_t>();
  const auto to = operation.at("to").get<std::size_t>();
  const std::string range = " on " + Json(code_points(text, from, std::min(to - from, context_size))).dump() +
                            (to - from > context_size ? "…" : "");
  const Json& op = operation.at("op");
  if (op == "format") {
    const Json& marks = operation.at("attributes");
    return marks.empty() ? signed_lines('-', "all marks" + range) : signed_lines('+', marks.dump() + range);
  }
  const Json value = operation.value("value", Json(true));
  const std::string name = escaped(operation.at("name").get<std::string>());
  if (op == "unmark" || value.is_null()) return signed_lines('-', name + range);
  return signed_lines('+', name + (value == true ? "" : " " + value.dump()) + range);
}

/// What shows at a path, if anything does.
std::optional<Json> value_at(const Document& state, const std::string& path) {
  try {
    return state.to_json(path, OnConflict::mark);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool holds(const Document& state, const std::string& path, std::initializer_list<Kind> kinds) {
  try {
    const std::vector<Value> values = state.get(path);
    return values.size() == 1 && std::ranges::count(kinds, values.front().kind) > 0;
  } catch (const Error&) {
    return false;
  }
}

/// Whether an `add` at this path makes room, and so replaces nothing.
bool is_in_array(const Document& state, const std::string& path) {
  const std::size_t last = path.rfind('/');
  if (last == std::string::npos || path.find_first_not_of("0123456789-", last + 1) != std::string::npos) return false;
  return holds(state, path.substr(0, last), {Kind::list, Kind::tree});
}

/// Applies one operation, and says what it did.
std::string apply_and_show(Document& state, const Json& operation) {
  const std::string op = operation.at("op");
  const std::string path = operation.at("path");
  const bool inserts = op == "move" || (op == "add" && is_in_array(state, path));
  const std::optional<Json> before = inserts ? std::nullopt : value_at(state, path);
  const bool was_set = before && before->is_array() && holds(state, path, {Kind::set});
  state.edit([&](Transaction& tx) { tx.patch(Json::array({operation})); });

  const std::string text = before && before->is_string() ? before->get<std::string>() : "";
  if (op == "splice") return splice_lines(text, operation);
  if (op == "mark" || op == "unmark" || op == "format") return mark_lines(text, operation);
  if (op == "move") return "  " + inked("moved from " + operation.at("from").get<std::string>(), Ink::id) + "\n";
  std::optional<Json> after;
  if (op != "remove") after = op == "add" && inserts ? operation.at("value") : value_at(state, path);
  if (was_set && after && after->is_array()) {
    return members_only_in('-', *before, *after) + members_only_in('+', *after, *before);
  }
  return (before ? value_lines('-', *before) : "") + (after ? value_lines('+', *after) : "");
}

}  // namespace

std::string readable_diff(Document state, const Json& operations) {
  std::string lines;
  std::optional<std::string> heading;
  for (const Json& operation : operations) {
    const std::string path = operation.at("path");
    if (std::exchange(heading, path) != path) lines += inked(path_in_words(path), Ink::strong) + "\n";
    lines += apply_and_show(state, operation);
  }
  return lines;
}

}  // namespace aunar::cli
