#include "document/events/formatting.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "document/read/pointer.hpp"
#include "document/read/spans.hpp"
#include "document/state/mark_index.hpp"

namespace aunar::detail {
namespace {

void add_formatting_under(const Node& slot, std::string& path, Measure measure, std::vector<Formatting>& out) {
  const Occupants occupants = slot.is_plain() && slot.role() == Role::none ? Occupants() : occupants_at(slot);
  if (occupants.size() != 1) return;
  const Occupant& only = occupants[0];
  if (only.is(Tag::text)) {
    const TextMarks marks(only.content);
    for (const Segment& segment : marks.empty() ? std::vector<Segment>() : marks.segments(measure)) {
      if (!segment.attributes.empty()) out.push_back({path, segment.from, segment.to, to_json(segment.attributes)});
    }
  }
  if (!only.is(Tag::map) && !only.is(Tag::list)) return;
  const std::size_t size = path.size();
  std::size_t index = 0;
  for (const Node* const inner : slots_of(only)) {
    append_token(path, only.is(Tag::map) ? key_of(*inner) : std::to_string(index++));
    add_formatting_under(*inner, path, measure, out);
    path.resize(size);
  }
}

/// Compares the marks as they are with the marks as they were, both laid over the text as it is.
class FormattingDiff {
 public:
  FormattingDiff(const State& state, const Node& text, const MarkIndex& index, Measure measure) noexcept
      : state_(state), text_(text.places()), key_(*marks_key(*text.parent())), index_(index), measure_(measure) {}

  void note(const MarkChanges& changes, const Ranges& items) {
    for (const Dot mark : changes.added) note_present(mark);
    for (const Fact* const fact : changes.removed) note_former(*fact);
    for (const DotRange& dots : items) {
      text_.each_in(dots, [&](const Slice& slice) {
        if (!slice.run->shown()) return;
        const auto position = [&](Dot dot) {
          return static_cast<std::size_t>(Sequence::extent_before(*slice.run, dot).*measure_);
        };
        changed_.push_back({{position(slice.dots.first), position(slice.dots.end())}, Change::inserted});
      });
      // An old mark lies elsewhere once an item that it holds to has come.
      for (const PlacedMark* const mark : index_.holding_after(dots)) note_present(mark->dot);
      for (const PlacedMark* const mark : index_.holding_otherwise(dots)) note_present(mark->dot);
    }
  }

  void write(const std::string& path, std::vector<Formatting>& out) {
    std::ranges::sort(changed_, {}, &Changed::from);
    for (auto first = changed_.begin(), last = first; first != changed_.end(); first = last) {
      std::size_t to = first->to;
      for (; last != changed_.end() && last->from <= to; ++last) to = std::max(to, last->to);
      if (first->from < to) write_window({first, last}, first->from, to, path, out);
    }
  }

 private:
  enum class Change : std::uint8_t { inserted, present_mark, former_mark };
  struct Changed : MarkedRange {
    Change change;
  };

  void note_present(Dot dot) {
    const Fact* const fact = key_.find_fact(dot);
    if (fact == nullptr || !present_.insert(dot).second) return;
    note_mark(place_mark(*fact, text_), Change::present_mark);
    note_former(*fact);
  }

  void note_former(const Fact& fact) {
    MarkSearch search{.among = &state_.context()};
    if (state_.context().contains(fact.dot)) note_mark(place_mark(fact, text_, &search), Change::former_mark);
  }

  void note_mark(const std::optional<PlacedMark>& mark, Change change) {
    if (mark) changed_.push_back({range_of(marks_.emplace_back(*mark), text_, measure_), change});
  }

  void write_window(std::span<const Changed> changed, std::size_t from, std::size_t to, const std::string& path,
                    std::vector<Formatting>& out) const {
    const auto index = [&](std::size_t position) {
      return static_cast<std::size_t>(*text_.index_at(position, measure_));
    };
    MarkedRanges now;
    MarkedRanges before;
    for (const PlacedMark* const mark : index_.contenders(index(from), index(to), present_)) {
      now.push_back(range_of(*mark, text_, measure_));
      if (!present_.contains(mark->dot)) before.push_back(now.back());
    }
    MarkedRanges inserted;
    for (const Changed& one : changed) {
      if (one.change != Change::present_mark) (one.change == Change::inserted ? inserted : before).push_back(one);
    }

    const std::vector<Segment> old_segments = segments_of(std::move(before), from, to);
    auto old = old_segments.begin();
    auto news = inserted.begin();
    for (const Segment& segment : segments_of(std::move(now), from, to)) {
      const std::size_t earlier = out.size();
      for (std::size_t at = segment.from, end = 0; at < segment.to; at = end) {
        while (old->to <= at) ++old;
        while (news != inserted.end() && news->to <= at) ++news;
        const bool is_new = news != inserted.end() && news->from <= at;
        end = std::min({segment.to, old->to, news == inserted.end() ? to : is_new ? news->to : news->from});
        if (!is_new && old->attributes == segment.attributes) continue;
        if (out.size() > earlier && out.back().to == at) {
          out.back().to = end;
        } else {
          out.push_back({path, at, end, to_json(segment.attributes)});
        }
      }
    }
  }

  const State& state_;
  const Places& text_;
  const Node& key_;
  const MarkIndex& index_;
  Measure measure_;
  /// The marks that are here, and are new or may lie elsewhere.
  std::set<Dot> present_;
  std::list<PlacedMark> marks_;
  std::vector<Changed> changed_;
};

}  // namespace

void add_all_formatting(const Node& slot, const std::string& path, Measure measure, std::vector<Formatting>& out) {
  std::string walked = path;
  add_formatting_under(slot, walked, measure, out);
}

void add_changed_formatting(const State& state, const Node& text, const MarkChanges& changes, const Ranges& items,
                            const std::string& path, Measure measure, std::vector<Formatting>& out) {
  const MarkIndex* const index = MarkIndex::of(text);
  if (index == nullptr) return;
  FormattingDiff diff(state, text, *index, measure);
  diff.note(changes, items);
  diff.write(path, out);
}

}  // namespace aunar::detail
