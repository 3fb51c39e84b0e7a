#include "document/format/part.hpp"

#include "document/access.hpp"
#include "document/read/render.hpp"
#include "document/read/view.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

[[noreturn]] void refuse_shard_order() { throw Error(ErrorCode::damaged, "damaged data: shards are out of order"); }

}  // namespace

Node* PartFilter::holder(std::size_t location) const {
  if (resuming_) refuse_shard_order();
  return levels_[location].node;
}

std::size_t PartFilter::add_location(std::size_t parent, Step step) {
  if (resuming_ && parent < deepest_) {
    if (step == levels_[parent + 1].step) return parent + 1;
    if (step < levels_[parent + 1].step) refuse_shard_order();
  }
  resuming_ = false;
  deepest_ = parent + 1;
  if (levels_.size() == parent + 1) levels_.emplace_back();
  Node* const outer = levels_[parent].node;
  const std::size_t depth = levels_[parent].depth;
  const bool kept =
      outer != nullptr && (outer->is_in_tree() || depth >= path_.size() || kind_of(step) != StepKind::key ||
                           step == path_[depth] || (parent == 0 && step == bylines_step()));
  Level& level = levels_[parent + 1];
  level.depth = depth + (is_container(kind_of(step)) ? 0 : 1);
  level.node = kept ? loader_.add_location(outer, step) : nullptr;
  level.step = std::move(step);
  return parent + 1;
}

Document load_part(ByteView bytes, std::string_view path, const Limits& limits) {
  Document part;
  const Pointer pointer(path);
  Loader::load(Access::replica(part).state, bytes, limits, &pointer);
  Access::replica(part).loaded(pointer.size() > 0);
  return part;
}

bool stands_for_whole(const Document& part, std::string_view path) {
  const std::size_t depth = Pointer(path).size();
  return std::ranges::none_of(Access::replica(part).state.suspects(), [&](const Node* slot) {
    return slot->depth() < depth && live_containers(*slot).size() > 1;
  });
}

bool has_bylines(const Document& document) noexcept { return Access::replica(document).state.bylines() != nullptr; }

bool may_have_conflicts(const Document& document) noexcept {
  return !Access::replica(document).state.suspects().empty();
}

std::optional<std::uint64_t> quick_conflict_count(const Document& document) {
  constexpr std::size_t most_suspects = 64;
  const auto& suspects = Access::replica(document).state.suspects();
  if (suspects.size() > most_suspects) return std::nullopt;
  std::uint64_t count = 0;
  for (const Node* const slot : suspects) count += count_conflicts(*slot);
  return count;
}

}  // namespace aunar::detail
