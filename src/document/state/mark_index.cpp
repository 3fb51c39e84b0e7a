#include "document/state/mark_index.hpp"

#include "document/facts/returns.hpp"

namespace aunar::detail {

MarkIndex::Marks MarkIndex::Name::all() const {
  Marks marks;
  marks_.each([&](const Interval& entry) { marks.push_back(mark_of(entry)); });
  return marks;
}

MarkIndex::Marks MarkIndex::Name::inside(const FoundBoundary& start, const FoundBoundary& end) const {
  Marks marks;
  marks_.each_inside(start, end, [&](const Interval& entry) { marks.push_back(mark_of(entry)); });
  return marks;
}

void MarkIndex::Name::add_contenders(std::size_t start, std::size_t end, Marks& marks,
                                     const std::set<Dot>& doubtful) const {
  marks_.each_contender(
      FoundBoundary::beside(*text, start, false), FoundBoundary::beside(*text, end - 1, true),
      [&](const Interval& entry) { return !doubtful.contains(marks.emplace_back(mark_of(entry))->dot); });
}

const PlacedMark* MarkIndex::Name::winner_at(std::size_t index) const {
  Marks marks;
  add_contenders(index, index + 1, marks);
  const auto loses = [](const PlacedMark* one, const PlacedMark* other) { return other->beats(*one); };
  return marks.empty() ? nullptr : std::ranges::max(marks, loses);
}

MarkIndex& MarkIndex::update(Places& text, const Node& key) {
  if (is_current(text)) return *text.marks;
  // If anything throws, the text is left with no index.
  std::unique_ptr<MarkIndex> index = std::move(text.marks);
  if (index && index->reorderings_ == text.reorderings()) {
    for (const Dot mark : index->pending_) {
      if (const Fact* const fact = key.find_fact(mark)) index->add(*fact);
    }
    index->pending_.clear();
  } else {
    index = std::make_unique<MarkIndex>(text);
    for (const Fact& fact : key.facts()) index->add(fact);
  }
  text.marks = std::move(index);
  return *text.marks;
}

void MarkIndex::add(const Fact& fact) {
  const auto [position, added] = entries_.try_emplace(fact.dot);
  if (!added) return;
  Entry& entry = position->second;
  entry.text = &text_;
  entry.fact = fact;
  MarkSearch search;
  entry.mark = place_mark(entry.fact, text_, &search);
  for (const Dot item : search.missed) entry.holds.emplace_back(Hold::missing, item);
  for (const Dot item : entry.mark ? std::span(search.found.data(), search.found.size()) : std::span<Dot>()) {
    const bool hides = entry.mark->value.empty() && entry.mark->expand() == Expand::both;
    const bool after = hides || entry.mark->from == Boundary{item, true} || entry.mark->to == Boundary{item, true};
    entry.holds.emplace_back(after ? Hold::after : Hold::otherwise, item);
  }
  for (const auto& [hold, item] : entry.holds) holds(hold).emplace(without_high_bits(item), fact.dot);
  if (!entry.mark) return;
  const PlacedMark& mark = *entry.mark;
  auto named = names_.find(mark.name);
  if (named == names_.end()) named = names_.try_emplace(std::string(mark.name)).first;
  Name& name = named->second;
  name.spelling_ = named->first;
  name.holding_after_ += mark.from.after || mark.to.after ? 1 : 0;
  std::tie(entry.name, entry.from, entry.to, entry.rank) = std::tuple(&name, mark.from, mark.to, mark.rank);
  name.marks_.add(entry);
  fit(name);
}

/// Makes a name's interval that of its marks, or takes it away with the last of them.
void MarkIndex::fit(Name& name) noexcept {
  const Interval* const root = name.marks_.root();
  const bool is_placed = name.text != nullptr;
  if (is_placed && root != nullptr && name.from == name.marks_.first().from && name.to == root->reach) return;
  if (is_placed) placed_names_.erase(name);
  if (root == nullptr) {
    names_.erase(names_.find(name.spelling_));
    return;
  }
  std::tie(name.text, name.from, name.to) = std::tuple(&text_, name.marks_.first().from, root->reach);
  placed_names_.add(name);
}

void MarkIndex::erase(Dot mark) noexcept {
  typed_.length = 0;
  const auto position = entries_.find(mark);
  if (position == entries_.end()) return;
  Entry& entry = position->second;
  for (const auto& [hold, item] : entry.holds) holds(hold).erase({without_high_bits(item), mark});
  if (entry.mark) {
    entry.name->holding_after_ -= entry.from.after || entry.to.after ? 1 : 0;
    entry.name->marks_.erase(entry);
    fit(*entry.name);
  }
  entries_.erase(position);
}

void MarkIndex::adding_mark(Places& text, Dot mark) {
  // A replica that only merges never takes up what is pending.
  constexpr std::size_t least_pending_dropped = 1024;
  MarkIndex& index = *text.marks;
  if (index.pending_.size() > index.entries_.size() + least_pending_dropped) return text.marks.reset();
  index.typed_.length = 0;
  index.pending_.push_back(mark);
}

void MarkIndex::place_again(Hold hold, DotRange items) {
  while (any_in(hold, items)) {
    pending_.push_back(holds(hold).lower_bound({without_high_bits(items.first), {}})->second);
    erase(pending_.back());
  }
}

void MarkIndex::adding_items(Places& text, DotRange items) {
  MarkIndex& index = *text.marks;
  index.place_again(Hold::missing, items);
  if (items.first.writer < least_single_returner) return;
  for (const Return how : {Return::item, Return::block}) {
    for (const Hold hold : {Hold::after, Hold::otherwise})
      index.place_again(hold, {original_of(items.first, how), items.length});
  }
}

void MarkIndex::removing_items(Places& text, DotRange items) noexcept {
  text.marks->typed_.length = 0;
  if (text.marks->any_in(Hold::after, items) || text.marks->any_in(Hold::otherwise, items)) text.marks.reset();
}

bool MarkIndex::any_in(Hold hold, DotRange items) const noexcept {
  items.first = without_high_bits(items.first);
  const auto first = holds(hold).lower_bound({items.first, {}});
  return first != holds(hold).end() && first->first < items.end();
}

MarkIndex::Marks MarkIndex::listed_in(Hold hold, DotRange items) const {
  items.first = without_high_bits(items.first);
  Marks marks;
  for (auto at = holds(hold).lower_bound({items.first, {}}); at != holds(hold).end() && at->first < items.end(); ++at) {
    marks.push_back(&*entries_.at(at->second).mark);
  }
  return marks;
}

void MarkIndex::changing_items(Places& text, DotRange items) noexcept {
  DotRange& typed = text.marks->typed_;
  if (!typed.contains(items.first) || !typed.contains(items.last())) typed.length = 0;
  if (any_came_back(text, items)) text.marks.reset();
}

bool MarkIndex::is_plain_gap(std::size_t index) const noexcept {
  constexpr int most_hollow_runs_tried = 16;
  if (index == 0) return false;
  if (holds(Hold::after).empty()) return true;
  const auto [before, rest] = text_.at(index - 1);
  if (typed_.contains(rest.first)) return true;
  if (any_in(Hold::after, {rest.first, std::min<std::uint64_t>(rest.length, 2)})) return false;
  if (rest.length > 1) return true;
  const Run* run = Sequence::next(*before);
  for (int tried = 0; run != nullptr && !run->shown(); run = Sequence::next(*run)) {
    if (++tried > most_hollow_runs_tried || any_in(Hold::after, run->dots())) return false;
  }
  return run == nullptr || !any_in(Hold::after, {run->first()});
}

const MarkIndex::Name* MarkIndex::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found != names_.end() ? &found->second : nullptr;
}

MarkIndex::Names MarkIndex::names_over(std::size_t from, std::size_t to) const {
  Names names;
  placed_names_.each_reaching(FoundBoundary::beside(text_, from, false), FoundBoundary::beside(text_, to - 1, true),
                              [&](const Interval& name) { names.push_back(&static_cast<const Name&>(name)); });
  return names;
}

MarkIndex::Marks MarkIndex::contenders(std::size_t from, std::size_t to, const std::set<Dot>& doubtful) const {
  Marks marks;
  for (const Name* const name : names_over(from, to)) name->add_contenders(from, to, marks, doubtful);
  return marks;
}

}  // namespace aunar::detail
