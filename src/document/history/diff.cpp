// A diff is the event of the change that leads from one state to the other: a merge, or else a revert.

#include "document/events/view_diff.hpp"
#include "document/format/extract.hpp"
#include "document/history/reader.hpp"
#include "document/history/revert.hpp"

namespace aunar::detail {
namespace {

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
    return patch_of_open_change(state, unit);
  }
  const Clock stopped = [] { return 0; };
  Editor editor(state, first.writer(), stopped);
  revert_to(editor, "", state_of(second));
  return patch_of_open_change(state, unit);
}

}  // namespace aunar::detail
