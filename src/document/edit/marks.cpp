#include "document/edit/marks.hpp"

#include <algorithm>
#include <map>

#include "document/read/spans.hpp"

namespace aunar::detail {
namespace {

bool grows_before(Expand expand) noexcept { return expand == Expand::before || expand == Expand::both; }
bool grows_after(Expand expand) noexcept { return expand == Expand::after || expand == Expand::both; }

/// The ends of a mark over a range that is not empty. An unmark grows where the marks that it cuts must not.
Mark mark_over(const Places& text, std::size_t from, std::size_t to, Expand expand, bool has_value) noexcept {
  Mark mark;
  mark.start = {text.at(from).dots.first, has_value ? grows_before(expand) : !grows_after(expand)};
  mark.end = {text.at(to - 1).dots.first, has_value ? grows_after(expand) : !grows_before(expand)};
  if (mark.start.grows) mark.start.outer = FoundBoundary::gap_start(text, from).item;
  if (mark.end.grows) mark.end.outer = FoundBoundary::gap_end(text, to).item;
  return mark;
}

/// Nothing can come inside such a mark.
bool is_on_one_item(const PlacedMark& mark) noexcept { return mark.to.item && mark.from.item == mark.to.item; }

/// The parts of these marks that win between two positions.
MarkedRanges winners_among(const MarkIndex::Marks& marks, const Places& text, std::size_t from, std::size_t to) {
  MarkedRanges ranges;
  for (const PlacedMark* const mark : marks) ranges.push_back(range_of(*mark, text, &Extent::items));
  return winners(std::move(ranges), from, to);
}

void remove_all(Editor& editor, const Node& text, const MarkIndex::Marks& marks) {
  SmallVector<Dot, 8> dots;
  for (const PlacedMark* const mark : marks) dots.push_back(mark->dot);
  std::ranges::sort(dots);
  dots.erase(std::unique(dots.begin(), dots.end()), dots.end());
  for (const Dot dot : dots) editor.state().remove_fact(*marks_key(*text.parent()), dot);
}

void add_mark(Editor& editor, const Node& text, Payload payload) {
  editor.add_fact(editor.state().make_child(*text.parent(), marks_step()), std::move(payload));
}

const MarkIndex::Name* find_name(const Node& text, std::string_view name) {
  const MarkIndex* const marks = MarkIndex::of(text);
  return marks != nullptr ? marks->find(name) : nullptr;
}

/// Removes any marks that have the highest rank, which only forged ones reach.
std::uint64_t next_rank(Editor& editor, const Node& text, std::string_view spelling) {
  const MarkIndex::Name* const name = find_name(text, spelling);
  if (name == nullptr) return 0;
  if (name->greatest_rank() < Mark::highest_rank) return name->greatest_rank() + 1;
  MarkIndex::Marks forged = name->all();
  forged.erase(std::remove_if(forged.begin(), forged.end(),
                              [](const PlacedMark* mark) { return mark->rank < Mark::highest_rank; }),
               forged.end());
  remove_all(editor, text, forged);
  return next_rank(editor, text, spelling);
}

/// Of the marks that stay, and show in an unmark's range from outside, the one that gets furthest from each side.
struct Cuts {
  void add(const MarkedRange& range, const SpelledMark& unmark, const Places& text) {
    const auto found = [&](Boundary boundary) { return FoundBoundary(text, boundary); };
    if (range.from < unmark.from && (left.mark == nullptr || found(left.mark->to) < found(range.mark->to)))
      left = range;
    if (range.to > unmark.to && (right.mark == nullptr || found(range.mark->from) < found(right.mark->from)))
      right = range;
  }

  /// An unmark needs a fact only over those.
  [[nodiscard]] SmallVector<Payload, 2> payloads(const Mark& whole, const SpelledMark& unmark) const {
    if (left.mark != nullptr && right.mark != nullptr && left.to >= right.from) return {whole.payload()};
    SmallVector<Payload, 2> parts;
    if (Mark part = whole; left.mark != nullptr) {
      if (left.to < unmark.to) part.end = left.mark->end;
      parts.push_back(part.payload());
    }
    if (Mark part = whole; right.mark != nullptr) {
      if (right.from > unmark.from) part.start = right.mark->start;
      parts.push_back(part.payload());
    }
    return parts;
  }

  MarkedRange left;
  MarkedRange right;
};

/// The winners of one name on the two sides of a gap.
struct Neighbours {
  Neighbours(const MarkIndex::Name& name, const Places& text, std::size_t index)
      : left(index > 0 ? name.winner_at(index - 1) : nullptr),
        right(index < text.extent().items ? name.winner_at(index) : nullptr) {}

  /// The mark whose value text that is typed there takes, if any.
  [[nodiscard]] const PlacedMark* taken(const Places& text) const noexcept {
    const PlacedMark* const before = left != nullptr && !left->value.empty() ? left : nullptr;
    const PlacedMark* const after = right != nullptr && !right->value.empty() ? right : nullptr;
    if (left == right) return before;
    const bool before_grows = before != nullptr && before->end.grows;
    const bool after_grows = after != nullptr && after->start.grows;
    if (before_grows && after_grows) return before->beats(*after) ? before : after;
    if (before_grows || after_grows) return before_grows ? before : after;
    if (before == nullptr || after == nullptr) return nullptr;
    // It is still inside a mark that another was laid on.
    const MarkedRange one = range_of(*before, text, &Extent::items);
    const MarkedRange other = range_of(*after, text, &Extent::items);
    if (after->beats(*before)) return one.to > other.from ? before : nullptr;
    return other.from < one.to ? after : nullptr;
  }

  const PlacedMark* left;
  const PlacedMark* right;
};

/// Returns the first new dot.
Dot insert_among_boundaries(Editor& editor, Node& text, std::size_t index, ItemsView items) {
  const Places& places = text.places();
  const FoundBoundary gap_start = FoundBoundary::gap_start(places, index);
  const FoundBoundary gap_end = FoundBoundary::gap_end(places, index);
  const MarkIndex& marks = *MarkIndex::of(text);
  // By name, the mark whose value the text should take.
  std::map<std::string_view, const PlacedMark*> taken;
  MarkIndex::Names names = index > 0 ? marks.names_over(index - 1, index) : MarkIndex::Names();
  if (gap_end.item) std::ranges::copy(marks.names_over(index, index + 1), std::back_inserter(names));
  // The text belongs after each boundary that holds to the item before it, and before each of the others. So the
  // names that have only those others matter only if it has to go past one.
  FoundBoundary spot = gap_start;
  for (const bool holds_after : {true, false}) {
    for (const MarkIndex::Name* const name : names) {
      if (name->holds_after() != holds_after || (!holds_after && spot == gap_start)) continue;
      if (taken.contains(name->spelling())) continue;
      const Neighbours sides(*name, places, index);
      taken.emplace(name->spelling(), sides.taken(places));
      for (const Boundary end : {sides.left != nullptr ? sides.left->to : Boundary(),
                                 sides.right != nullptr ? sides.right->from : Boundary()}) {
        if (const FoundBoundary found(places, end); end.after && found < gap_end) spot = std::max(spot, found);
      }
    }
  }
  const std::size_t end = index + static_cast<std::size_t>(items.dots.length);
  items.anchor = spot.item ? Sequence::anchor_after(*spot.run, spot.item) : places.anchor_at(0);
  const Dot first = editor.add_items(text, items);
  // A peer may have named these very items, which has the index place its marks anew.
  if (!MarkIndex::is_current(places)) return first;

  // No spot may suit all, where deleted boundaries cross or a mark has lost all its characters. The text then gets a
  // mark of its own for that name.
  SmallVector<Payload, 2> corrections;
  for (const MarkIndex::Name* const name : marks.names_over(index, end)) {
    if (name->holds_after() || spot != gap_start) taken.try_emplace(name->spelling());
  }
  for (const auto& [spelling, wanted] : taken) {
    const MarkIndex::Name* const name = marks.find(spelling);
    const PlacedMark* const got = name->winner_at(index);
    const std::string_view value = wanted != nullptr ? wanted->value : "";
    if (value == (got != nullptr ? got->value : "")) continue;
    Mark mark = mark_over(places, index, end, wanted != nullptr ? wanted->expand() : Expand::none, wanted != nullptr);
    // It leaves the hollows beside it to the marks that they have, for what peers may be typing there.
    mark.start.outer = spot.item;
    mark.end.outer = next_to_hold(places, mark.end.inner);
    mark.rank = std::min(name->greatest_rank() + 1, Mark::highest_rank);
    std::tie(mark.name, mark.value) = std::pair(spelling, value);
    corrections.push_back(mark.payload());
  }
  for (Payload& payload : corrections) add_mark(editor, text, std::move(payload));
  return first;
}

}  // namespace

void set_mark(Editor& editor, Node& text, const SpelledMark& wanted) {
  const auto [from, to] = std::pair(wanted.from, wanted.to);
  if (from == to) return;
  const Places& places = text.places();
  Mark mark = mark_over(places, from, to, wanted.expand, !wanted.value.empty());
  mark.name = wanted.name;
  mark.value = wanted.value;
  mark.rank = next_rank(editor, text, wanted.name);
  if (const MarkIndex::Name* const name = find_name(text, wanted.name))
    remove_all(editor, text, name->inside(FoundBoundary::gap_start(places, from), FoundBoundary::gap_end(places, to)));
  if (!mark.value.empty()) return add_mark(editor, text, mark.payload());

  MarkIndex::Marks staying;
  if (const MarkIndex::Name* const name = find_name(text, wanted.name)) name->add_contenders(from, to, staying);
  Cuts cuts;
  for (const MarkedRange& part : winners_among(staying, places, from, to))
    cuts.add(range_of(*part.mark, places, &Extent::items), wanted, places);
  for (Payload& payload : cuts.payloads(mark, wanted)) add_mark(editor, text, std::move(payload));
}

void set_attributes(Editor& editor, Node& text, std::size_t from, std::size_t to,
                    const std::vector<SpelledMark>& wanted) {
  std::map<std::string, SpelledMark> edits;
  for (const SpelledMark& mark : wanted) edits.emplace(mark.name, mark);
  const MarkIndex* const marks = MarkIndex::of(text);
  std::map<std::string_view, std::size_t> right_already;
  for (const auto& [start, end, mark] :
       winners_among(marks != nullptr ? marks->contenders(from, to) : MarkIndex::Marks(), text.places(), from, to)) {
    const std::string name(mark->name);
    const auto& [key, edit] = *edits.try_emplace(name, SpelledMark{from, to, name, {}, mark->expand()}).first;
    if (edit.value == mark->value) right_already[key] += end - start;
  }
  for (const auto& [name, edit] : edits) {
    if (right_already[name] < to - from) set_mark(editor, text, edit);
  }
}

void splice_keeping_marks(Editor& editor, Node& text, std::size_t index, std::size_t deleted,
                          std::string_view inserted) {
  const std::size_t end = index + static_cast<std::size_t>(Extent::of(inserted).items);
  const MarkIndex* const marks = deleted > 0 && !inserted.empty() ? MarkIndex::of(text) : nullptr;
  std::vector<SpelledMark> kept;
  for (const auto& [from, to, mark] :
       winners_among(marks != nullptr ? marks->contenders(index, index + deleted) : MarkIndex::Marks(), text.places(),
                     index, index + deleted)) {
    if (to - from == deleted && !is_on_one_item(*mark))
      kept.push_back({index, end, std::string(mark->name), std::string(mark->value), mark->expand()});
  }
  editor.splice(text, index, deleted, inserted);
  for (const SpelledMark& mark : kept) {
    const PlacedMark* const got = find_name(text, mark.name)->winner_at(index);
    if (got == nullptr || got->value != mark.value) set_mark(editor, text, mark);
  }
}

void drop_marks_on(Editor& editor, Node& text, DotRange deleted) {
  MarkIndex::Marks doomed;
  for (const PlacedMark* const mark : MarkIndex::of(text)->holding_after(deleted)) {
    if (is_on_one_item(*mark) && deleted.contains(mark->to.item)) doomed.push_back(mark);
  }
  remove_all(editor, text, doomed);
}

Dot type_among_marks(Editor& editor, Node& text, std::size_t index, const ItemsView& items) {
  const MarkIndex& marks = *MarkIndex::of(text);
  DotRange typed = marks.typed();
  const std::uint64_t length = items.dots.length;
  const Dot first =
      marks.is_plain_gap(index) ? editor.add_items(text, items) : insert_among_boundaries(editor, text, index, items);
  typed = typed.end() == first ? DotRange{typed.first, typed.length + length} : DotRange{first, length};
  if (MarkIndex::is_current(text.places())) text.places().marks->note_typed(typed);
  return first;
}

void remove_marks(Editor& editor, const Node& slot, const Node* text) {
  Node* const key = marks_key(slot);
  if (key == nullptr) return;
  editor.remove_facts(*key, [&](const Fact& fact) {
    return note_of(fact, NoteTag::mark) && (text == nullptr || place_mark(fact, text->places()));
  });
}

}  // namespace aunar::detail
