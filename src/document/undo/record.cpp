#include "document/undo/record.hpp"

#include <algorithm>
#include <unordered_map>

namespace aunar::detail {
namespace {

/// Whether anything under `node` is older than the open change.
bool holds_older(const State& state, const Node& node, bool own_facts) {
  const auto older = [&](const Fact& fact) { return state.context().contains(fact.dot); };
  const auto child_holds = [&](const Node& child) { return holds_older(state, child, true); };
  if (own_facts && std::ranges::any_of(node.facts(), older)) return true;
  for (const Run* run = node.has_places() ? node.places().first() : nullptr; run != nullptr;
       run = Sequence::next(*run)) {
    if (state.context().contains(run->first())) return true;
  }
  return node.entries().any(child_holds) || node.containers().any(child_holds);
}

void complete(const State& state, const Node& node, Reversal& reversal) {
  reversal.steps = steps_to(node);
  normalize(reversal.added);
  for (const Node* at = &node; at != nullptr; at = at->parent()) reversal.in_conflict |= at->is_suspect();
  const auto is_new = [&](const Fact& fact) { return !state.context().contains(fact.dot); };
  reversal.revealed =
      reversal.in_conflict &&
      std::ranges::any_of(node.facts(), [&](const Fact& fact) { return is_new(fact) && fact.is_marker(); }) &&
      holds_older(state, node, false);
  if (node.kind() != StepKind::counter) return;
  std::vector<Fact> before = std::exchange(reversal.removed, {});
  std::ranges::remove_copy_if(node.facts(), std::back_inserter(before), is_new);
  reversal.correction =
      static_cast<std::uint64_t>(counter_value(before)) - static_cast<std::uint64_t>(counter_value(node.facts()));
}

}  // namespace

std::optional<UndoRecord> record_for_undo(const State& state, std::size_t most_bytes) {
  UndoRecord record;
  std::unordered_map<const Node*, std::size_t> indexes;
  const auto at = [&](const Node& node, std::size_t bytes) -> Reversal& {
    const auto [entry, added] = indexes.try_emplace(&node, record.reversals.size());
    record.bytes += bytes + (added ? sizeof(Reversal) + (2 * node.depth() * sizeof(Step)) : 0);
    return added ? record.reversals.emplace_back() : record.reversals[entry->second];
  };
  const Journal& journal = state.journal();
  if (state.touched().size() * sizeof(Reversal) > 2 * most_bytes) return std::nullopt;
  for (const Journal::Entry& entry : journal.entries) {
    if (entry.action == Journal::Action::facts_added) {
      state.points().each_in(entry.dots,
                             [&](Dot dot, const Node* node) { append(at(*node, sizeof(DotRange)).added, {dot}); });
    } else if (entry.action == Journal::Action::items_added) {
      append(at(*entry.node, sizeof(DotRange)).added, entry.dots);
    } else if (entry.action == Journal::Action::fact_removed) {
      const Fact& fact = journal.facts[entry.saved];
      if (state.context().contains(fact.dot))
        at(*entry.node, sizeof fact + fact.payload.view().size()).removed.push_back(fact);
    } else if (state.context().contains(entry.dots.first)) {
      // A run may go on into items that this very transaction added.
      const Items& lost = journal.items[entry.saved];
      DotRange old_dots = lost.dots;
      state.context().each_missing(lost.dots, [&](DotRange added) { old_dots.length -= added.length; });
      Items items = Slicer(lost).take(old_dots);
      items.hollow = !entry.shown;
      Reversal& reversal = at(*entry.node, sizeof items + items.text.size());
      (entry.action == Journal::Action::hollowed ? reversal.hollowed : reversal.removed_items)
          .push_back(std::move(items));
    }
    if (record.bytes > most_bytes) return std::nullopt;
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): each turn writes only its own reversal.
  for (const auto& [node, index] : indexes) complete(state, *node, record.reversals[index]);
  std::ranges::sort(record.reversals, {}, &Reversal::steps);
  return record;
}

Renames::ByOld::const_iterator Renames::first_reaching(Dot dot) const noexcept {
  const auto after = by_old_.upper_bound(dot);
  return after != by_old_.begin() && std::prev(after)->second.old_dots.contains(dot) ? std::prev(after) : after;
}

void Renames::add(DotRange old_dots, Dot new_first, std::uint64_t serial) {
  // A hollow whose content is back under another dot is known by that one, wherever the hollow itself goes.
  Ranges renamed;
  for (auto rename = first_reaching(old_dots.first); rename != by_old_.end() && rename->first < old_dots.end();
       ++rename) {
    renamed.push_back(rename->second.old_dots);
  }
  for (const DotRange& part : subtract({old_dots}, renamed)) {
    std::list<ByOld::iterator> newest(1);
    const Rename rename{part, new_first + (part.first.counter - old_dots.first.counter), serial};
    newest.front() = by_old_.emplace(part.first, rename).first;
    by_age_.splice(by_age_.end(), newest);
  }
}

Ranges Renames::current(DotRange dots) const {
  Ranges found;
  for (Ranges waiting{dots}; !waiting.empty();) {
    const DotRange range = waiting.back();
    waiting.pop_back();
    const auto rename = first_reaching(range.first);
    if (rename == by_old_.end() || rename->first >= range.end()) {
      append(found, range);
      continue;
    }
    const DotRange part = overlap(range, rename->second.old_dots);
    if (range.first < part.first) append(found, {range.first, part.first.counter - range.first.counter});
    if (part.end() < range.end()) waiting.push_back({part.end(), range.end().counter - part.end().counter});
    waiting.push_back({rename->second.new_first + (part.first.counter - rename->first.counter), part.length});
  }
  return found;
}

void Renames::forget_before(std::uint64_t serial) noexcept {
  for (; !by_age_.empty() && by_age_.front()->second.serial < serial; by_age_.pop_front())
    by_old_.erase(by_age_.front());
}

void Renames::forget_from(std::uint64_t serial) noexcept {
  for (; !by_age_.empty() && by_age_.back()->second.serial >= serial; by_age_.pop_back()) by_old_.erase(by_age_.back());
}

}  // namespace aunar::detail
