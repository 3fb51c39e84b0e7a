#include "document/undo/history.hpp"

#include <algorithm>
#include <ranges>

namespace aunar::detail {

UndoHistory::Prepared UndoHistory::prepare(const Editor& editor) const {
  Prepared prepared;
  if (std::optional<UndoRecord> record = record_for_undo(editor, limits_.bytes)) {
    Group& step = prepared.emplace_back(Group{.bytes = record->bytes, .serial = serial_});
    step.records.push_back(std::move(*record));
  }
  return prepared;
}

void UndoHistory::push(Prepared prepared, bool extend) noexcept {
  while (!redo_.empty()) drop(redo_, redo_.begin());
  // Earlier steps cannot be undone across one that was too large to remember.
  while (prepared.empty() && !undo_.empty()) drop(undo_, undo_.begin());
  for (const Group& step : prepared) bytes_ += step.bytes;
  if (extend && extensible_ && !undo_.empty()) {
    undo_.back().bytes += prepared.front().bytes;
    undo_.back().records.splice(undo_.back().records.end(), prepared.front().records);
  } else {
    undo_.splice(undo_.end(), prepared);
  }
  extensible_ = true;
  trim();
}

void UndoHistory::revert_top(Stack stack, Editor& editor) {
  const std::list<UndoRecord>& records = steps(stack).back().records;
  for (const UndoRecord& record : std::views::reverse(records)) revert(editor, record, stack, renames_, serial_);
}

void UndoHistory::reverted(Stack stack, Prepared opposite) noexcept {
  drop(steps(stack), std::prev(steps(stack).end()));
  for (const Group& step : opposite) bytes_ += step.bytes;
  std::list<Group>& other = steps(stack == Stack::undo ? Stack::redo : Stack::undo);
  other.splice(other.end(), opposite);
  extensible_ = false;
  trim();
}

void UndoHistory::drop(std::list<Group>& stack, std::list<Group>::iterator step) noexcept {
  bytes_ -= step->bytes;
  stack.erase(step);
}

void UndoHistory::trim() noexcept {
  ++serial_;
  for (;;) {
    // A rename matters only to the steps that were made before it.
    const auto oldest = [&](const std::list<Group>& stack) { return stack.empty() ? serial_ : stack.front().serial; };
    renames_.forget_before(std::min(oldest(undo_), oldest(redo_)));
    if (undo_.size() + redo_.size() <= limits_.steps && bytes_ + renames_.bytes() <= limits_.bytes) return;
    std::list<Group>& stack = undo_.empty() ? redo_ : undo_;
    drop(stack, stack.begin());
  }
}

}  // namespace aunar::detail
