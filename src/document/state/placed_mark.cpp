#include "document/state/placed_mark.hpp"

#include "document/facts/returns.hpp"

namespace aunar::detail {
namespace {

// An undo writes the marks that it knows anew. So this bounds only how often a text can come back before a mark that
// was made meanwhile arrives.
constexpr std::uint64_t most_returns_followed = 16;

class ItemFinder {
 public:
  ItemFinder(const Places& text, MarkSearch* search) noexcept : text_(text), search_(search) {}

  /// The item or, if that went with its text, what it came back as.
  [[nodiscard]] Dot with_text(Dot item) const {
    for (std::uint64_t times = 0; times <= most_returns_followed; ++times) {
      const Dot back = returned(item, times);
      if (is_here(back)) return back;
      if (search_ != nullptr) search_->missed.push_back(back);
    }
    return {};
  }

  /// Likewise, and on through each time that it was deleted and came back.
  [[nodiscard]] Dot latest(Dot item) const {
    item = with_text(item);
    for (bool more = item && text_.has_writers_from(least_single_returner); more && text_.find(item)->hollow();) {
      const Dot alone = returned(item, Return::item);
      const Dot next = is_here(alone) ? alone : returned(item, Return::block);
      more = is_here(next);
      if (more) item = next;
    }
    if (item && search_ != nullptr) search_->found.push_back(item);
    return item;
  }

  /// `is_start` says which end it is. One whose outer character is absent holds to its inner one.
  [[nodiscard]] std::optional<Boundary> boundary(const Mark::End& end, bool is_start) const {
    if (const Dot outer = end.outer ? latest(end.outer) : Dot{}) return Boundary{outer, is_start};
    const Dot inner = latest(end.inner);
    if (!inner) return std::nullopt;
    return end.grows && !end.outer ? Boundary{{}, is_start} : Boundary{inner, !is_start};
  }

 private:
  [[nodiscard]] bool is_here(Dot item) const noexcept {
    return text_.find(item) != nullptr &&
           (search_ == nullptr || search_->among == nullptr || search_->among->contains(item));
  }

  const Places& text_;
  MarkSearch* search_;
};

}  // namespace

FoundBoundary FoundBoundary::gap_start(const Places& text, std::size_t index) noexcept {
  return index > 0 ? beside(text, index - 1, true) : FoundBoundary({{}, true}, nullptr);
}

FoundBoundary FoundBoundary::gap_end(const Places& text, std::size_t index) noexcept {
  return index < text.extent().items ? beside(text, index, false) : FoundBoundary({{}, false}, nullptr);
}

bool FoundBoundary::operator<(const FoundBoundary& other) const noexcept {
  if (item == other.item) return item ? !after && other.after : after && !other.after;
  if (!item || !other.item) return item ? !other.after : after;
  return Sequence::precedes({run, {item}}, {other.run, {other.item}});
}

Extent extent_before(const Places& text, Boundary boundary) noexcept {
  if (!boundary.item) return boundary.after ? Extent{} : text.extent();
  return Sequence::extent_before(*text.find(boundary.item), boundary.item + (boundary.after ? 1 : 0));
}

std::optional<PlacedMark> place_mark(const Fact& fact, const Places& text, MarkSearch* search) {
  const std::optional<Mark> mark = Mark::of(fact);
  if (!mark) return std::nullopt;
  const ItemFinder finder(text, search);
  const std::optional<Boundary> from = finder.boundary(mark->start, true);
  const std::optional<Boundary> to = from ? finder.boundary(mark->end, false) : std::nullopt;
  if (!to) return std::nullopt;
  return PlacedMark{*mark, fact.dot, fact.payload.view(), *from, *to};
}

bool any_came_back(const Places& text, DotRange items, const Context* among) noexcept {
  bool any = false;
  if (!text.has_writers_from(least_single_returner)) return any;
  for (const Return how : {Return::item, Return::block}) {
    text.each_in(returned(items, how),
                 [&](const Slice& slice) { any = any || among == nullptr || among->contains(slice.dots.first); });
  }
  return any;
}

Dot next_to_hold(const Places& text, Dot item) {
  do {
    const Run& run = *text.find(item);
    const Run* const next = item != run.dots().last() ? &run : Sequence::next(run);
    if (next == nullptr) return {};
    item = next == &run ? item + 1 : next->first();
  } while (ItemFinder(text, nullptr).latest(item) != item);
  return item;
}

Payload returned_mark(const Fact& fact, const Node& slot) {
  std::optional<Mark> mark = Mark::of(fact);
  if (!mark) return fact.payload;
  each(slot.containers(), [&](const Node& text) {
    if (text.kind() != StepKind::text) return;
    for (Dot* const item : {&mark->start.inner, &mark->start.outer, &mark->end.inner, &mark->end.outer}) {
      if (const Dot back = *item ? ItemFinder(text.places(), nullptr).with_text(*item) : Dot{}) *item = back;
    }
  });
  return mark->payload();
}

}  // namespace aunar::detail
