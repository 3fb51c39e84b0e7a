#pragma once

#include <aunar/lattice/difference.hpp>
#include <aunar/lattice/element.hpp>

#include <functional>
#include <map>
#include <string>

namespace aunar {

/// A lattice for each key, joined key by key. A key that is absent holds the bottom, and keys are never removed:
/// for that, see `ORMap`. Each call costs O(log n) for each key that it touches, besides the values' own cost.
template <Element Key, Storable Value>
class LatticeMap {
 public:
  static std::string type_name() { return detail::generic_name<Key, Value>("lattice-map"); }

  LatticeMap() = default;
  /// With one key.
  LatticeMap(const Key& key, Value value) {
    detail::expect_ordered(key);
    if (value != bottom()) entries_.emplace(key, std::move(value));
  }

  [[nodiscard]] const Value& operator[](const Key& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->first != key ? bottom() : found->second;
  }
  /// The keys whose values are above the bottom.
  [[nodiscard]] const std::map<Key, Value>& entries() const noexcept { return entries_; }

  /// Calls `mutator(value)`, which edits the key's value and returns its delta. Returns that as a delta of the map.
  template <class Mutator>
  [[nodiscard]] LatticeMap update(const Key& key, Mutator&& mutator) {
    detail::expect_ordered(key);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      return {key, std::invoke(std::forward<Mutator>(mutator), found->second)};
    }
    Value fresh{};
    LatticeMap delta(key, std::invoke(std::forward<Mutator>(mutator), fresh));
    if (fresh != bottom()) entries_.emplace(key, std::move(fresh));
    return delta;
  }

  /// If memory runs out, or the join of a value of your own type throws, the keys before that one stay joined.
  void join(const LatticeMap& other) {
    expect_joinable(other);
    for (const auto& [key, value] : other.entries_) {
      if (const auto [entry, added] = entries_.try_emplace(key, value); !added) entry->second.join(value);
    }
  }
  /// Throws what `join` would.
  void expect_joinable(const LatticeMap& other) const {
    if constexpr (requires(const Value& value) { value.expect_joinable(value); }) {
      for (const auto& [key, value] : other.entries_) (*this)[key].expect_joinable(value);
    }
  }
  [[nodiscard]] LatticeMap difference(const LatticeMap& known) const {
    LatticeMap lacked;
    for (const auto& [key, value] : entries_) {
      Value part = aunar::difference(value, known[key]);
      if (part != bottom()) lacked.entries_.emplace_hint(lacked.entries_.end(), key, std::move(part));
    }
    return lacked;
  }
  bool operator==(const LatticeMap&) const = default;

  void write(ByteWriter& out) const { detail::write(out, entries_); }
  [[nodiscard]] static LatticeMap read(ByteReader& in) {
    LatticeMap map;
    detail::read_into(in, map.entries_);
    for (const auto& [key, value] : map.entries_) {
      if (value == bottom()) in.fail("a key holds nothing");
    }
    return map;
  }

 private:
  static const Value& bottom() {
    static const Value value{};
    return value;
  }

  std::map<Key, Value> entries_;
};

}  // namespace aunar
