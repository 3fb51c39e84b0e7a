#include "document/state/rewrites.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "codec/words.hpp"

namespace aunar::detail {
namespace {

constexpr std::string_view margin_prefix{"\0aunar ", 7};
// Only so many rewrites that reach one spot are compared with the next, so that the work stays linear.
constexpr std::size_t most_open_rewrites = 64;

bool saw(const PlacedRewrite& later, const PlacedRewrite& earlier) {
  return later.id == earlier.id || std::ranges::find(later.after, earlier.id) != later.after.end();
}

}  // namespace

Step margin_step(const Step& text) {
  const Dot owner = dot_of(text);
  const Claim name = claim_from(stable_hash(owner.writer, owner.counter));
  return make_step(StepKind::key, std::string(margin_prefix) + std::to_string(name % 1'000'000));
}

bool is_margin(const Node& node) noexcept {
  return node.kind() == StepKind::key && node.step().rest().starts_with(margin_prefix) && !node.shows() &&
         node.entries().size() + node.containers().size() == 0;
}

Node* text_of_margin(const Node& margin) {
  Node* text = nullptr;
  each(margin.parent()->containers(), [&](Node& container) {
    if (container.kind() != StepKind::text || margin_step(container.step()) != margin.step()) return;
    if (text == nullptr || text->step() < container.step()) text = &container;
  });
  return text;
}

std::string PlacedRewrite::text() const {
  std::string all;
  for (const Slice& slice : live) all += slice.text();
  return all;
}

Rewrites::Rewrites(const Node& margin, const Places& text) {
  for (const Fact& fact : margin.facts()) {
    std::optional<Rewrite> read = Rewrite::of(fact);
    if (!read) continue;
    PlacedRewrite rewrite{std::move(*read), fact.dot, Rewrite::id_of(fact.payload)};
    const Run* const left = rewrite.left ? text.find(rewrite.left) : nullptr;
    const Run* const right = rewrite.right ? text.find(rewrite.right) : nullptr;
    if (const bool no_left = rewrite.left && left == nullptr; no_left || (rewrite.right && right == nullptr)) {
      adrift.emplace_back(fact.dot, no_left ? rewrite.left : rewrite.right);
      continue;
    }
    for (const DotRange& dots : rewrite.piece) {
      text.each_in(dots, [&](const Slice& slice) {
        if (slice.run->shown()) rewrite.live.push_back(slice);
      });
    }
    if (rewrite.live.empty() && !rewrite.piece.empty()) {
      spent.push_back(fact.dot);
      continue;
    }
    std::ranges::sort(rewrite.live, Sequence::precedes);
    rewrite.begin = left != nullptr ? Sequence::extent_before(*left, rewrite.left + 1).items : 0;
    rewrite.end = right != nullptr ? Sequence::extent_before(*right, rewrite.right).items : text.extent().items;
    placed.push_back(std::move(rewrite));
  }
}

std::vector<std::pair<std::size_t, std::size_t>> Rewrites::concurrent_pairs(const Places& text) const {
  const auto precedes = [&](Dot one, Dot other) {
    return Sequence::precedes({text.find(one), {one}}, {text.find(other), {other}});
  };
  std::vector<std::size_t> order(placed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t i, std::size_t j) {
    const PlacedRewrite& one = placed[i];
    const PlacedRewrite& other = placed[j];
    if (one.begin != other.begin || one.left == other.left) return std::pair(one.begin, i) < std::pair(other.begin, j);
    return !one.left || (other.left && precedes(one.left, other.left));
  });

  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  std::vector<std::size_t> open;
  for (const std::size_t next : order) {
    const PlacedRewrite& later = placed[next];
    std::erase_if(
        open, [&](std::size_t i) { return later.left && placed[i].right && precedes(placed[i].right, later.left); });
    for (const std::size_t i : open) {
      const PlacedRewrite& earlier = placed[i];
      const bool divided = later.left && later.left == earlier.right;
      if (divided && (earlier.note.writer == later.note.writer || !share_a_word(earlier.text(), later.text())))
        continue;
      const bool same_deletion =
          earlier.piece.empty() && later.piece.empty() && earlier.left == later.left && earlier.right == later.right;
      if (!same_deletion && !saw(later, earlier) && !saw(earlier, later)) pairs.emplace_back(i, next);
    }
    if (open.size() == most_open_rewrites) open.erase(open.begin());
    open.push_back(next);
  }
  return pairs;
}

bool rewrites_may_meet(const Node& margin) {
  if (margin.facts().size() < 2) return false;
  const Node* const text = text_of_margin(margin);
  if (text == nullptr || text->places().has_loose_runs()) return true;
  const Rewrites rewrites(margin, text->places());
  return !rewrites.adrift.empty() || !rewrites.concurrent_pairs(text->places()).empty();
}

}  // namespace aunar::detail
