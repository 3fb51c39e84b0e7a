#pragma once

#include <aunar/causal/causal.hpp>
#include <aunar/lattice/extremes.hpp>
#include <aunar/lattice/lattice_map.hpp>

#include <set>
#include <string>
#include <utility>
#include <vector>

namespace aunar {

/// A set that only grows. Join is union. It holds its elements and nothing else, and costs O(log n) for each touched.
template <Element T>
class GSet {
 public:
  static std::string type_name() { return detail::generic_name<T>("g-set"); }

  [[nodiscard]] bool contains(const T& element) const {
    const auto found = elements_.find(element);
    return found != elements_.end() && *found == element;
  }
  [[nodiscard]] const std::set<T>& elements() const noexcept { return elements_; }

  /// Returns the delta, which is the bottom if the element was already here.
  [[nodiscard]] GSet add(const T& element) {
    detail::expect_ordered(element);
    GSet delta;
    if (!contains(element)) delta.elements_.insert(element);
    join(delta);
    return delta;
  }

  void join(const GSet& other) { elements_.merge(other.difference(*this).elements_); }
  [[nodiscard]] GSet difference(const GSet& known) const {
    GSet lacked;
    for (const T& element : elements_) {
      if (!known.contains(element)) lacked.elements_.insert(lacked.elements_.end(), element);
    }
    return lacked;
  }
  bool operator==(const GSet&) const = default;

  void write(ByteWriter& out) const { detail::write(out, elements_); }
  [[nodiscard]] static GSet read(ByteReader& in) {
    GSet set;
    detail::read_into(in, set.elements_);
    return set;
  }

 private:
  std::set<T> elements_;
};

/// A set whose removals are for good: a removal beats every add, before or after it. It keeps each of the n elements
/// that it was ever given, removed or not, and costs O(log n) for each touched.
template <Element T>
class TwoPhaseSet {
 public:
  static std::string type_name() { return detail::generic_name<T>("two-phase-set"); }

  TwoPhaseSet() = default;

  [[nodiscard]] bool contains(const T& element) const { return !removed_[element].value().value_or(true); }
  [[nodiscard]] bool was_removed(const T& element) const { return removed_[element].value().value_or(false); }
  /// In order. O(n).
  [[nodiscard]] std::vector<T> elements() const {
    std::vector<T> present;
    for (const auto& [element, removed] : removed_.entries()) {
      if (!*removed.value()) present.push_back(element);
    }
    return present;
  }

  /// Returns the delta, and whether the add had an effect. It has none if the element is here or was ever removed.
  [[nodiscard]] std::pair<TwoPhaseSet, bool> add(const T& element) {
    TwoPhaseSet delta = mark(element, false);
    const bool added = !delta.removed_.entries().empty();
    return {std::move(delta), added};
  }
  /// Bars the element for good, even if its add has not arrived. Returns the delta.
  [[nodiscard]] TwoPhaseSet remove(const T& element) { return mark(element, true); }

  void join(const TwoPhaseSet& other) { removed_.join(other.removed_); }
  [[nodiscard]] TwoPhaseSet difference(const TwoPhaseSet& known) const {
    return TwoPhaseSet(removed_.difference(known.removed_));
  }
  bool operator==(const TwoPhaseSet&) const = default;

  void write(ByteWriter& out) const { removed_.write(out); }
  [[nodiscard]] static TwoPhaseSet read(ByteReader& in) { return TwoPhaseSet(Marks::read(in)); }

 private:
  using Marks = LatticeMap<T, Max<bool>>;

  explicit TwoPhaseSet(Marks removed) : removed_(std::move(removed)) {}
  TwoPhaseSet mark(const T& element, bool removed) {
    return TwoPhaseSet(removed_.update(element, [&](Max<bool>& mark) { return mark.offer(removed); }));
  }

  Marks removed_;
};

/// An observed-remove set. A removal takes away only the adds that it has seen, so a concurrent add wins, and an
/// element can come back. It holds its n live elements and a few bytes for each writer: removals leave nothing behind.
/// Edits cost O(log n), and return their delta. `join`, `version` and `difference` are in causal/causal.hpp.
template <Element T, class Place = detail::Whole>
class ORSet : public detail::Causal<ORSet<T, Place>, std::tuple<T>, Place> {
 public:
  static std::string type_name() { return detail::generic_name<T>("or-set"); }
  template <class Other>
  using In = ORSet<T, Other>;
  using ORSet::Causal::Causal;

  /// O(log n).
  [[nodiscard]] bool contains(const T& element) const { return this->holds(element); }
  [[nodiscard]] bool empty() const { return !this->holds(); }
  /// In order. O(n).
  [[nodiscard]] std::vector<T> elements() const { return this->firsts(); }

  /// Adding an element that is here still counts: it beats a concurrent removal.
  [[nodiscard]] auto add(Writer writer, const T& element) { return this->put(writer, element, element); }
  /// The delta is the bottom if the element is not here.
  [[nodiscard]] auto remove(Writer writer, const T& element) { return this->erase(writer, element); }
  /// Removes every element. O(n log n).
  [[nodiscard]] auto clear(Writer writer) { return this->erase(writer); }
};

}  // namespace aunar
