#include "document/format/shard.hpp"

#include <algorithm>

#include "document/access.hpp"
#include "document/format/loader.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

// These two keep bounds small, however long a key or a member is, and however scattered the dots are.
constexpr std::size_t long_step_bytes = 256;
constexpr std::size_t most_covering_ranges = 32;

Trail trail_along(std::vector<Step> steps) {
  const auto is_long = [](const Step& step) { return step.view().size() >= long_step_bytes; };
  if (const auto step = std::ranges::find_if(steps, is_long); step != steps.end()) {
    *step = Step(step->view().substr(0, long_step_bytes));
    steps.erase(step + 1, steps.end());
  }
  return steps;
}

Trail trail_to(const Facts& facts, std::uint32_t location) {
  std::vector<Step> steps;
  for (; location != 0; location = facts.locations[location - 1].parent) steps.push_back(facts.step_to(location));
  std::ranges::reverse(steps);
  return trail_along(std::move(steps));
}

Trail last_trail(const Facts& facts) { return trail_to(facts, static_cast<std::uint32_t>(facts.locations.size())); }

/// Closes the narrowest gaps. Those between writers and between lanes stay.
Ranges covering(Ranges dots) {
  normalize(dots);
  for (std::uint64_t gap = 16; dots.size() > most_covering_ranges && gap < lane_size; gap *= 4) {
    Ranges fewer;
    for (const DotRange& range : dots) {
      const Dot last = fewer.empty() ? Dot() : fewer.back().last();
      const bool near = last && last.writer == range.first.writer && range.first.counter - last.counter <= gap &&
                        last.counter / lane_size == range.first.counter / lane_size;
      near ? void(fewer.back().length += range.last().counter - last.counter) : fewer.push_back(range);
    }
    dots = std::move(fewer);
  }
  return dots;
}

}  // namespace

ShardBounds ShardBounds::of(const Facts& facts) {
  auto location = static_cast<std::uint32_t>(facts.locations.size());
  if (!facts.points.empty()) location = facts.points.front().location;
  if (!facts.spans.empty()) location = std::min(location, facts.spans.front().location);
  return {trail_to(facts, location), last_trail(facts), covering(facts.held())};
}

bool ShardBounds::meets(const Pointer& path) const {
  std::vector<Step> slot;
  const auto after = [&](std::uint8_t kind) {
    std::vector<Step> steps = slot;
    steps.emplace_back(kind, "");
    return trail_along(std::move(steps));
  };
  const auto overlaps = [&](const Trail& low, const Trail& high) { return low <= last && first <= high; };
  if (overlaps({bylines_step()}, {bylines_step()})) return true;
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    // Of a slot on the way, a part has the facts and the containers, which sort after all of its keys.
    if (const Trail trail = trail_along(slot); overlaps(trail, trail)) return true;
    if (overlaps(after(static_cast<std::uint8_t>(StepKind::counter)), after(UINT8_MAX))) return true;
    slot.push_back(path[depth]);
  }
  return overlaps(trail_along(slot), after(UINT8_MAX));
}

std::uint32_t ShardCutter::add_location(std::uint32_t parent, const Step& step) {
  end_location();
  steps_.resize(parent);
  if (placed_.size() > parent) placed_.resize(parent);
  steps_.push_back(step);
  held_bytes_ += step.view().size();
  return parent + 1;
}

void ShardCutter::end_location() {
  if (held_.points.empty() && held_.spans.empty()) return;
  for (; !barriers_.empty() && barriers_.front() < steps_; barriers_ = barriers_.subspan(1)) end_shard();
  if (bytes_ + held_bytes_ > full_shard_bytes && trail_along(steps_) != last_trail(facts_)) end_shard();
  const auto location = [&] { return placed_.empty() ? 0 : placed_.back(); };
  while (placed_.size() < steps_.size()) placed_.push_back(facts_.add_location(location(), steps_[placed_.size()]));
  for (Facts::Point& point : held_.points) facts_.points.emplace_back(std::move(point)).location = location();
  for (Facts::Span& span : held_.spans) facts_.spans.emplace_back(std::move(span)).location = location();
  held_.points.clear();
  held_.spans.clear();
  bytes_ += std::exchange(held_bytes_, 0);
}

void ShardCutter::end_shard() {
  if (std::exchange(bytes_, 0) == 0) return;
  ShardBounds bounds = ShardBounds::of(facts_);
  facts_.context = intersect(bounds.dots, context_);
  shards_.push_back({std::move(bounds), facts_.encode()});
  facts_.locations.clear();
  facts_.points.clear();
  facts_.spans.clear();
  placed_.clear();
}

std::vector<Shard> ShardCutter::finish() {
  end_location();
  end_shard();
  return std::move(shards_);
}

std::vector<Shard> cut_into_shards(const Document& document, std::span<const Trail> barriers) {
  const State& state = Access::replica(document).whole();
  ShardCutter cutter(state.context(), barriers);
  walk_all(state, cutter);
  return cutter.finish();
}

Document load_shards(std::span<const Bytes> shards, const Version& version, std::string_view path,
                     const Limits& limits) {
  Document document;
  const Pointer pointer(path);
  Loader::load_shards(Access::replica(document).state, shards, {version.begin(), version.end()}, limits, pointer);
  Access::replica(document).loaded(pointer.size() > 0);
  return document;
}

Ranges survey(const Delta& delta, FunctionRef<void(const Trail&)> visit) {
  return Access::with_facts(delta, [&](const Facts& facts) {
    std::optional<std::uint32_t> visited;
    const auto visit_once = [&](std::uint32_t location) {
      if (std::exchange(visited, location) != location) visit(trail_to(facts, location));
    };
    for (const Facts::Point& point : facts.points) visit_once(point.location);
    for (const Facts::Span& span : facts.spans) visit_once(span.location);
    Ranges held = facts.held();
    normalize(held);
    return subtract(facts.context, held);
  });
}

}  // namespace aunar::detail
