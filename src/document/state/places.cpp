#include "document/state/places.hpp"

#include "document/state/mark_index.hpp"
#include "document/state/tree.hpp"

namespace aunar::detail {

Places::Places(RunIndex& index, Node& owner, bool is_text) : Sequence(index, is_text), node(owner) {
  if (is_tree(Marker::of(owner.step()))) tree = std::make_unique<Tree>(*this);
}

Places::~Places() = default;

DotRange first_chain(const Places& places) noexcept {
  const Run* run = places.first();
  while (run != nullptr && run->anchor().parent) run = Sequence::next(*run);
  DotRange chain{run != nullptr ? run->first() : Dot{}, 0};
  while (run != nullptr && (chain.length == 0 || run->anchor() == Anchor{chain.last()})) {
    chain.length += run->length();
    run = places.find(chain.end());
  }
  return chain;
}

}  // namespace aunar::detail
