#include "document/edit/token.hpp"

#include <algorithm>

#include "document/access.hpp"

namespace aunar::detail {

struct Snapshot {
  std::string path;
  /// The steps to the last slot on that path that existed, and the tokens that they stand for.
  std::vector<Step> steps;
  std::size_t tokens = 0;
  /// All that was at and under the path or, if it did not exist, the facts of that last slot alone.
  Facts seen;
};

Token make_token(const State& state, std::string_view path) {
  const Pointer pointer(path);
  const auto [slot, tokens] = reach(state.root(), pointer, pointer.size());
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->path = path;
  snapshot->steps = steps_to(*slot);
  snapshot->tokens = tokens;
  Ranges dots;
  if (tokens == pointer.size()) {
    collect_dots(*slot, dots);
  } else {
    for (const Fact& fact : slot->facts()) append(dots, {fact.dot});
  }
  normalize(dots);
  extract(state, dots, snapshot->seen);  // A copy, since g++ 12 warns wrongly of a move here.
  Token token;
  Access::snapshot(token) = std::move(snapshot);
  return token;
}

void edit_as_read(Editor& editor, const Token& token, FunctionRef<void(Editor&, Node&)> edit) {
  State& state = editor.state();
  const Snapshot* const snapshot = Access::snapshot(token).get();
  if (snapshot == nullptr) throw Error(ErrorCode::invalid_input, "this token did not come from a read");
  if (!std::ranges::all_of(snapshot->seen.context, [&](DotRange dots) { return state.context().contains(dots); })) {
    throw Error(ErrorCode::invalid_input, "this token is from another document, or from changes not yet merged here");
  }
  State copy(snapshot->seen);
  Editor copy_editor(copy, editor);
  const Pointer pointer(snapshot->path);
  edit(copy_editor, copy_editor.make_slot(copy.make_node(snapshot->steps), pointer, snapshot->tokens, pointer.size()));

  Ranges dots;
  for (const Journal::Entry& entry : copy.journal().entries) dots.push_back(entry.dots);
  if (dots.empty() && copy_editor.increments().empty()) return;
  editor.drop_equals_around(state.make_node(snapshot->steps));
  normalize(dots);
  Facts changes;
  extract(copy, dots, changes);
  state.join(changes);
  for (const auto& [counter, amount] : copy_editor.increments()) {
    editor.increment(state.make_node(steps_to(*counter)), amount);
  }
}

}  // namespace aunar::detail
