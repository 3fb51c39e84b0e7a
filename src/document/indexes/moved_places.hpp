#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <memory>
#include <span>

#include "causal/ranges.hpp"

namespace aunar::detail {

/// The live places that the elements of a list were moved to. Each call is O(1) for an element with few.
class MovedPlaces {
 public:
  [[nodiscard]] bool empty() const noexcept { return !places_ || places_->empty(); }

  /// In order of dot. It is good until the next change.
  [[nodiscard]] std::span<const Dot> of(Dot element) const noexcept {
    if (empty()) return {};
    const auto found = places_->find(element);
    return found != places_->end() ? std::span(found->second.data(), found->second.size()) : std::span<const Dot>();
  }

  /// Calls `visit(element)` for each of these that has any, in no order.
  template <class Visit>
  void each_in(DotRange elements, const Visit& visit) const {
    if (empty()) return;
    if (elements.length > places_->size()) {
      for (const auto& [element, places] : *places_) {
        if (elements.contains(element)) visit(element);
      }
      return;
    }
    for (Dot element = elements.first; element < elements.end(); element = element + 1) {
      if (places_->contains(element)) visit(element);
    }
  }

  void add(Dot element, Dot place) {
    if (!places_) places_ = std::make_unique<Table>();
    auto& places = (*places_)[element];
    const auto after = std::lower_bound(places.begin(), places.end(), place);
    if (after == places.end() || *after != place) places.insert(after, place);
  }

  void erase(Dot element, Dot place) noexcept {
    if (empty()) return;
    const auto found = places_->find(element);
    if (found == places_->end()) return;
    auto& places = found->second;
    places.erase(std::remove(places.begin(), places.end(), place), places.end());
    if (places.empty()) places_->erase(found);
  }

 private:
  struct Hash {
    std::size_t operator()(Dot dot) const noexcept { return boost::hash_value(std::pair(dot.writer, dot.counter)); }
  };

  using Table = boost::unordered_flat_map<Dot, SmallVector<Dot, 1>, Hash>;

  /// Null in most lists, where nothing has moved.
  std::unique_ptr<Table> places_;
};

}  // namespace aunar::detail
