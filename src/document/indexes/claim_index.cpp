#include "document/indexes/claim_index.hpp"

namespace aunar::detail {

bool ClaimIndex::made_by_other(Claim claim, Dot element) const noexcept {
  const auto first = made_.lower_bound({claim, {}});
  if (first == made_.end() || first->first != claim) return false;
  return first->second != element || std::prev(made_.lower_bound({claim + 1, {}}))->second != element;
}

void ClaimIndex::add(const Claims& claims, Dot element) {
  decltype(made_) made;
  decltype(contested_) contested;
  for (const Claim claim : claims) {
    made.emplace(claim, element);
    if (made_by_other(claim, element)) contested.insert(claim);
  }
  made_.merge(made);
  contested_.merge(contested);
}

void ClaimIndex::remove(const Claims& claims, Dot element) noexcept {
  for (const Claim claim : claims) {
    made_.erase(made_.find({claim, element}));
    const auto first = made_.lower_bound({claim, {}});
    if (first == made_.end() || !made_by_other(claim, first->second)) contested_.erase(claim);
  }
}

std::vector<Dot> ClaimIndex::claimants(Claim claim) const {
  std::vector<Dot> elements;
  for (auto made = made_.lower_bound({claim, {}}); made != made_.end() && made->first == claim; ++made) {
    elements.push_back(made->second);
  }
  return elements;
}

}  // namespace aunar::detail
