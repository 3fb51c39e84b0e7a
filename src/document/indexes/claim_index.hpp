#pragma once

#include <set>

#include "document/facts/notes.hpp"

namespace aunar::detail {

/// The elements of one list by their claims. Each call is O(log n).
class ClaimIndex {
 public:
  /// Adds all or, if memory runs out, none.
  void add(const Claims& claims, Dot element);
  void remove(const Claims& claims, Dot element) noexcept;

  [[nodiscard]] std::vector<Dot> claimants(Claim claim) const;
  /// The claims that several elements make.
  [[nodiscard]] const std::set<Claim>& contested() const noexcept { return contested_; }

 private:
  /// Whether any element but this one makes it.
  [[nodiscard]] bool made_by_other(Claim claim, Dot element) const noexcept;

  std::multiset<std::pair<Claim, Dot>> made_;
  std::set<Claim> contested_;
};

}  // namespace aunar::detail
