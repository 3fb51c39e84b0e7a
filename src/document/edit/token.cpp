#include "document/edit/token.hpp"

#include <algorithm>
#include <ranges>

#include "document/access.hpp"

namespace aunar::detail {

struct Snapshot {
  std::string path;
  /// The steps to the last slot on that path that existed, and the tokens that they stand for.
  std::vector<Step> steps;
  std::size_t tokens = 0;
  /// All that was at and under the path or, if it did not exist, the facts of that last slot alone.
  Facts seen;

  /// Of a read: what the latest update made of it.
  mutable std::shared_ptr<const Snapshot> updated;
  /// Of that: its JSON, the state that it went to, and a dot of its transaction.
  std::optional<Saved> saved;
  std::uint64_t state = 0;
  Dot committed;
};

namespace {

/// Notes that `tokens` lead to `slot`, and what is there: all of it if they are the `whole` path.
void take(Snapshot& snapshot, const State& state, const Node& slot, std::size_t tokens, bool whole) {
  if (slot.role() == Role::children) return take(snapshot, state, *slot.parent(), tokens - 1, whole);
  snapshot.steps = steps_to(slot);
  snapshot.tokens = tokens;
  Ranges dots;
  // Where a node's descendants stand depends on the rest of its tree.
  if (whole) collect_dots(has_children(slot) ? *slot.parent() : slot, dots);
  for (const Fact& fact : slot.facts()) append(dots, {fact.dot});
  // An edit among its children needs its place, and the limit on nesting needs its ancestors.
  const TreeNode* node = slot.role() == Role::tree_node ? &TreeNode::of(slot) : nullptr;
  for (; node != nullptr; node = node->above()) {
    for (const Fact& fact : node->facts()) append(dots, {fact.dot});
    for (const Dot place : {node->seat().place, standing_place(node->parent()->places(), node->id())}) {
      if (place) append(dots, {place});
    }
  }
  normalize(dots);
  extract(state, dots, snapshot.seen);
}

/// What a token stands for now.
std::shared_ptr<const Snapshot> latest(Editor& editor, const std::shared_ptr<const Snapshot>& read) {
  for (const Editor::UsedToken& used : std::views::reverse(editor.used_tokens())) {
    if (used.read == read) return used.next;
  }
  // A store can fail to write a transaction after it was committed in memory. It then loads the document again.
  if (!read->updated || !editor.state().context().contains(read->updated->committed)) return read;
  if (read->updated->state == editor.state().serial()) return read->updated;
  throw Error(ErrorCode::misuse,
              "this token has been used for an update on another copy of the document: read it again");
}

}  // namespace

void Editor::advance_used_tokens(const Ranges& added) noexcept {
  for (UsedToken& used : rare_->used_tokens) {
    used.next->state = state_.serial();
    used.next->committed = added.back().last();
    used.read->updated = std::move(used.next);
  }
}

Token make_token(const State& state, std::string_view path) {
  const Pointer pointer(path);
  const auto [slot, tokens] = reach(state.root(), pointer, pointer.size());
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->path = path;
  take(*snapshot, state, *slot, tokens, tokens == pointer.size());
  Token token;
  Access::snapshot(token) = std::move(snapshot);
  return token;
}

void edit_as_read(Editor& editor, const Token& token, FunctionRef<void(Editor&, Node&, const Saved*)> edit,
                  std::optional<Saved> saving) {
  State& state = editor.state();
  const std::shared_ptr<const Snapshot>& read = Access::snapshot(token);
  if (read == nullptr) throw Error(ErrorCode::invalid_input, "this token did not come from a read");
  if (!std::ranges::all_of(read->seen.context, [&](DotRange dots) { return state.context().contains(dots); })) {
    throw Error(ErrorCode::invalid_input, "this token is from another document, or from changes not yet merged here");
  }
  const std::shared_ptr<const Snapshot> snapshot = latest(editor, read);

  State copy(snapshot->seen);
  Editor copy_editor(copy, editor);
  const Pointer pointer(snapshot->path);
  Node& slot = copy_editor.make_slot(copy.make_node(snapshot->steps), pointer, snapshot->tokens, pointer.size());
  copy_editor.atomically([&] { edit(copy_editor, slot, snapshot->saved ? &*snapshot->saved : nullptr); });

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

  if (!saving) return;
  auto next = std::make_shared<Snapshot>(Snapshot{snapshot->path});
  take(*next, copy, slot, pointer.size(), true);
  next->saved = std::move(saving);
  editor.used_tokens().push_back({read, std::move(next)});
}

}  // namespace aunar::detail
