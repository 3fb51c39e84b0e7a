// A log keeps only deltas. Who made each and what it changed are found by merging them again.

#include <algorithm>
#include <ranges>

#include "document/events/view_diff.hpp"
#include "document/history/reader.hpp"

namespace aunar::detail {
namespace {

/// A write that made its parents is named by where it went.
void add_edited_paths(const Edit& edit, std::vector<std::string>& paths) {
  if (edit.kind == EditKind::move) paths.push_back(edit.from);
  std::string path = edit.path;
  const Json* value = &edit.value;
  const bool creates = edit.kind == EditKind::set && !edit.replaces;
  for (; creates && value->is_object() && value->size() == 1 && !is_conflict_spelling(*value); value = &value->front())
    append_token(path, value->begin().key());
  paths.push_back(std::move(path));
}

std::vector<std::string> paths_in(const Event& event) {
  std::vector<std::string> paths;
  for (const Edit& edit : event.edits) add_edited_paths(edit, paths);
  for (const Formatting& marks : event.marks) paths.push_back(marks.path);
  for (const auto* const conflicts : {&event.opened, &event.closed}) {
    for (const Conflict& conflict : *conflicts) paths.push_back(conflict.path);
  }
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
}

/// Each writer has one author, whom any of its bylines names. A removal may take the last of those, so this is called
/// both before and after the join.
void add_authors(const State& state, const Ranges& fresh, HistoryEntry& entry, Byline::Minute& latest) {
  for (const DotRange& dots : fresh) {
    const Byline* const byline = state.last_byline_by(dots.first.writer);
    if (byline == nullptr) continue;
    if (std::ranges::find(entry.others, byline->author) == entry.others.end()) entry.others.push_back(byline->author);
    if (byline->minute >= latest) std::tie(latest, entry.author) = std::pair(byline->minute, byline->author);
  }
}

/// Merges an entry, and describes it unless it changes nothing at the second of `paths`.
std::optional<HistoryEntry> merge_and_describe(State& state, const PastEntry& past, const Facts& facts,
                                               const std::vector<std::string>& paths) {
  HistoryEntry entry{.id = past.id, .time = past.time};
  if (!past.user.empty()) entry.user = past.user;
  Ranges fresh;
  for (const DotRange& dots : facts.context)
    state.context().each_missing(dots, [&](DotRange part) { fresh.push_back(part); });
  Byline::Minute latest;
  add_authors(state, fresh, entry, latest);
  state.join(facts);
  add_authors(state, fresh, entry, latest);
  std::erase(entry.others, entry.author);
  std::ranges::sort(entry.others);

  bool is_wanted = paths.size() == 1;
  if (!state.journal().entries.empty()) {
    const ViewDiff diff(state, paths);
    is_wanted = is_wanted || !paths_in(diff.event(1, Unit::utf8)).empty();
    if (is_wanted) entry.paths = paths_in(diff.event(0, Unit::utf8));
  }
  state.commit(fresh);
  return is_wanted ? std::optional(std::move(entry)) : std::nullopt;
}

class Logger {
 public:
  Logger(const TimelineReader& reader, std::string_view path, std::size_t limit) : reader_(reader), limit_(limit) {
    if (Pointer(path).size() > 0) paths_.push_back(followed(path));
  }

  std::vector<HistoryEntry> log() && {
    const TimelineReader::Point start = reader_.start();
    for (const TimelineReader::Leg& leg : std::views::reverse(reader_.legs())) {
      if (entries_.size() < limit_ && !leg.changes.empty() && leg.changes.back()->last > start.id) add_leg(leg);
    }
    if (start.id != 0) add_state(start);
    for (const HistoryPage* const page : std::views::reverse(reader_.checkpoints())) {
      if (page->last < start.id || page->last == 0 || reader_.legs().empty()) add_state({page->last, page->time, page});
    }
    if (entries_.size() > limit_) entries_.resize(limit_);
    return std::move(entries_);
  }

 private:
  /// An index stands for the element that now has it, wherever that was before.
  [[nodiscard]] std::string followed(std::string_view path) const {
    if (path.find_first_of("0123456789") == std::string_view::npos) return std::string(path);
    const Document present = reader_.load_present();
    const Node* const slot = find_slot(state_of(present).root(), Pointer(path));
    return slot != nullptr && slot->shows() ? path_by_ids(state_of(present).root(), path) : std::string(path);
  }

  void add_leg(const TimelineReader::Leg& leg) {
    std::uint64_t passed = reader_.start().id;
    if (paths_.size() == 1) {
      std::vector<std::uint64_t> ids;
      reader_.each_entry(leg, UINT64_MAX, [&](const PastEntry& entry) { ids.push_back(entry.id); });
      if (const std::size_t wanted = limit_ - entries_.size(); ids.size() > wanted)
        passed = std::max(passed, ids[ids.size() - wanted - 1]);
    }
    const Document document = reader_.load(leg);
    std::vector<HistoryEntry> found;
    reader_.each_entry(leg, UINT64_MAX, [&](const PastEntry& past) {
      const Facts facts = past.facts(reader_.present().limits);
      if (past.id <= passed) return state_of(document).merge(facts);
      if (auto entry = merge_and_describe(state_of(document), past, facts, paths_)) found.push_back(std::move(*entry));
    });
    for (HistoryEntry& entry : std::views::reverse(found)) add_with_labels(std::move(entry));
  }

  /// A state whose change is not kept.
  void add_state(const TimelineReader::Point& point) {
    if (entries_.size() >= limit_ || (paths_.size() > 1 && reader_.load(point).get(paths_[1]).empty())) return;
    HistoryEntry entry{.id = point.id, .time = point.time, .paths = {""}};
    if (point.checkpoint == nullptr) return add_with_labels(std::move(entry));
    entries_.emplace_back(std::move(entry)).label = point.checkpoint->label;
  }

  void add_with_labels(HistoryEntry entry) {
    const auto labels = std::ranges::equal_range(reader_.checkpoints(), entry.id, {}, &HistoryPage::last);
    for (const HistoryPage* const page : std::views::reverse(labels)) entries_.emplace_back(entry).label = page->label;
    if (labels.empty()) entries_.push_back(std::move(entry));
  }

  const TimelineReader& reader_;
  std::size_t limit_;
  std::vector<std::string> paths_{""};
  std::vector<HistoryEntry> entries_;
};

}  // namespace

std::vector<HistoryEntry> Timeline::log(std::string_view path, std::size_t limit) const {
  return Logger(TimelineReader(*this), path, limit).log();
}

}  // namespace aunar::detail
