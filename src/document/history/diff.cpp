// A diff is the event of the change that leads from one state to the other: a merge, or else a revert.

#include "document/events/view_diff.hpp"
#include "document/format/extract.hpp"
#include "document/history/reader.hpp"
#include "document/history/revert.hpp"
#include "document/read/render.hpp"

namespace aunar::detail {
namespace {

std::string_view parent_of(std::string_view path) noexcept { return path.substr(0, path.rfind('/')); }

/// The path outside which an operation changes nothing, and shifts no index.
std::string_view scope_of(const Json& operation) {
  const std::string_view path = operation["path"].get_ref<const std::string&>();
  const auto& op = operation["op"].get_ref<const std::string&>();
  if (op != "move") {
    const bool shifts = (op == "add" || op == "remove") && parse_index(path.substr(path.rfind('/') + 1));
    return shifts ? parent_of(path) : path;
  }
  std::string_view scope = parent_of(path);
  while (!operation["from"].get_ref<const std::string&>().starts_with(std::string(scope) + '/'))
    scope = parent_of(scope);
  return scope;
}

/// What went and came back is new to an event. A diff leaves out each outermost scope that reads as it did.
Json without_round_trips(State& state, const Json& operations) {
  std::map<std::string_view, Json> was;
  for (const Json& operation : operations) was[scope_of(operation)];
  const auto outermost = [&](std::string_view scope) {
    for (std::string_view outer = scope; !outer.empty();) {
      outer = parent_of(outer);
      if (was.contains(outer)) scope = outer;
    }
    return scope;
  };
  const auto read = [&](std::string_view path) {
    const Node* const slot = find_slot(state.root(), Pointer(path));
    return slot != nullptr && slot->shows() ? Json::array({render(*slot, {Syntax::typed})}) : Json();
  };
  state.as_before([&] {
    for (auto& [scope, json] : was) json = outermost(scope) == scope ? read(scope) : Json();
  });
  // From here on, a scope has JSON only if that has not changed.
  for (auto& [scope, json] : was) {
    if (!json.is_null() && !same_view(json, read(scope))) json = nullptr;
  }
  Json kept = Json::array();
  for (const Json& operation : operations) {
    if (was[outermost(scope_of(operation))].is_null()) kept.push_back(operation);
  }
  return kept;
}

Json patch_of_open_change(State& state, Unit unit) {
  Json operations = Json::array();
  if (state.journal().entries.empty()) return operations;
  const ViewDiff diff(state, {""});
  const Event plain = diff.event(0, unit);
  Event typed = diff.event(0, unit, Syntax::typed);
  for (std::size_t i = 0; i < plain.edits.size(); ++i) {
    Json operation = to_patch(plain.edits[i]);
    // Plain JSON cannot tell a marked conflict from a map.
    if (Json& value = typed.edits[i].value; !same_view(value, plain.edits[i].value) || marks_a_conflict(value))
      operation["typed"] = std::move(value);
    operations.push_back(std::move(operation));
  }
  for (const Formatting& marks : plain.marks) operations.push_back(format_patch(marks));
  return operations;
}

}  // namespace

Json Timeline::diff(std::string_view from, std::optional<std::string_view> to, Unit unit) const {
  const TimelineReader reader(*this);
  const Document first = reader.load(reader.find(from));
  const Document second = to ? reader.load(reader.find(*to)) : reader.load_present();
  State& state = state_of(first);
  if (second.version().covers(first.version())) {
    Facts lacked;
    extract_difference(state_of(second), first.version(), lacked);
    state.join(lacked);
    return without_round_trips(state, patch_of_open_change(state, unit));
  }
  const Clock stopped = [] { return 0; };
  Editor editor(state, first.writer(), stopped);
  revert_to(editor, "", state_of(second));
  return without_round_trips(state, patch_of_open_change(state, unit));
}

}  // namespace aunar::detail
