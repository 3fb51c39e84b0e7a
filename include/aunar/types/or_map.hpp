#pragma once

#include <aunar/causal/causal.hpp>

#include <string>
#include <tuple>
#include <vector>

namespace aunar {

/// What an `ORMap` can hold: an `ORSet`, an `MVRegister`, a flag, or another `ORMap`.
template <class T>
concept CausalType = requires { typename T::Fact; } && std::same_as<typename T::template In<detail::Whole>, T>;

namespace detail {
template <class Key, class Value>
using KeyedFact = decltype(std::tuple_cat(std::declval<std::tuple<Key>>(), std::declval<typename Value::Fact>()));
}

/// An observed-remove map. Removing a key takes away only what the remover has seen under it, so a concurrent edit
/// stays, and keeps the key. A key is present while its value holds anything: an empty set, or an enable-wins flag that
/// is disabled, is absent. The values share one context, so a removed key leaves nothing behind.
///
/// For each of the n values at its leaves, it holds the value and the keys that lead to it. Edits cost O(log n) for
/// each leaf that they add or remove, and return their delta. `join`, `version` and `difference` are in
/// causal/causal.hpp.
template <Element Key, CausalType Value, class Place = detail::Whole>
class ORMap : public detail::Causal<ORMap<Key, Value, Place>, detail::KeyedFact<Key, Value>, Place> {
 public:
  static std::string type_name() { return detail::generic_name<Key, Value>("or-map"); }
  template <class Other>
  using In = ORMap<Key, Value, Other>;
  using ORMap::Causal::Causal;

  /// A handle with the reads and edits of `Value`, whose deltas are the outermost map's: `map["tags"].add(me, "red")`.
  /// It stays good through edits and joins, for as long as that map is neither moved nor destroyed.
  [[nodiscard]] auto operator[](const Key& key) { return this->template inside<Value>(*this, key); }
  [[nodiscard]] auto operator[](const Key& key) const { return this->template inside<Value>(*this, key); }

  /// O(log n).
  [[nodiscard]] bool contains(const Key& key) const { return this->holds(key); }
  [[nodiscard]] bool empty() const { return !this->holds(); }
  /// In order. O(n).
  [[nodiscard]] std::vector<Key> keys() const { return this->firsts(); }

  /// The delta is the bottom if the key is absent.
  [[nodiscard]] auto remove(Writer writer, const Key& key) { return this->erase(writer, key); }
  [[nodiscard]] auto clear(Writer writer) { return this->erase(writer); }
};

}  // namespace aunar
