#pragma once

#include <aunar/causal/dot_store.hpp>

#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace aunar::detail {

// A causal type is written once, as reads and edits of the facts under some keys. Its `Place` says where those are.

/// On its own, as a lattice.
struct Whole {};
/// In the map `Root`, which may be const, under a tuple of `Keys`.
template <class Root, class Keys>
struct Inside {};

template <class Self, class Fact, class Place>
class Causal;

/// What a causal type that stands on its own has. These members are public API, though the class's name is not.
template <class Self, class Fact, class Place>
class Placed {  // NOLINT(bugprone-crtp-constructor-accessibility): `Causal` is the only class that derives from it.
 public:
  /// Takes in a delta or a whole state, in O(log n) for each element that it holds or removes.
  /// Throws `Error` (diverged) if it shows that two replicas wrote as one writer.
  void join(const Self& other) { store_.join(other.store_); }
  /// For the combinators, and no part of the API. Throws what `join` would.
  void expect_joinable(const Self& other) const { store_.removed_by(other.store_); }
  /// It identifies the state, and takes a few bytes for each writer.
  [[nodiscard]] const Context& version() const noexcept { return store_.context(); }
  /// What `known` lacks. It costs O(log n) for each new element or, if `known` has missed a removal, for each here.
  [[nodiscard]] Self difference(const Context& known) const { return holding(store_.difference(known)); }
  [[nodiscard]] Self difference(const Self& known) const { return difference(known.version()); }
  bool operator==(const Placed&) const = default;

  void write(ByteWriter& out) const { store_.write(out); }
  [[nodiscard]] static Self read(ByteReader& in) { return holding(DotStore<Fact>::read(in)); }

 private:
  template <class, class, class>
  friend class Causal;
  using Root = Self;

  static Self holding(DotStore<Fact> store) {
    Self value;
    value.store_ = std::move(store);
    return value;
  }
  Self& root() noexcept { return static_cast<Self&>(*this); }
  [[nodiscard]] const Self& root() const noexcept { return static_cast<const Self&>(*this); }
  static std::tuple<> path() noexcept { return {}; }

  DotStore<Fact> store_;
};

/// A handle to a part of a map. It must not outlive the map.
template <class Self, class Fact, class Map, class Keys>
class Placed<Self, Fact, Inside<Map, Keys>> {
 public:
  Placed(Map& map, Keys keys) : map_(&map), keys_(std::move(keys)) {}
  /// It would point the handle elsewhere, where a reader would expect it to change the map.
  Placed& operator=(const Placed&) = delete;
  Placed(const Placed&) = default;

 private:
  template <class, class, class>
  friend class Causal;
  using Root = std::remove_const_t<Map>;

  [[nodiscard]] Map& root() const noexcept { return *map_; }
  [[nodiscard]] const Keys& path() const noexcept { return keys_; }

  Map* map_;
  Keys keys_;
};

/// The base of the causal types. Their deltas are of the outermost type: their own, or that of the map they are in.
template <class Self, class Parts, class Place>
class Causal : public Placed<Self, Parts, Place> {  // NOLINT(bugprone-crtp-constructor-accessibility): as above.
  using Base = Placed<Self, Parts, Place>;

 public:
  /// The parts of a fact after the keys that lead here.
  using Fact = Parts;
  using Base::Base;

 protected:
  using Root = typename Base::Root;
  using First = std::tuple_element_t<0, Parts>;

  /// Whether any fact is here or, given a first part, starts with it. O(log n).
  template <class... Part>
  [[nodiscard]] bool holds(const Part&... part) const {
    bool found = false;
    this->root().store_.each_under(under(part...), [&](const auto& /*fact*/, Dot /*dot*/) {
      found = true;
      return false;
    });
    return found;
  }

  /// The distinct first parts of the facts here, in order.
  [[nodiscard]] std::vector<First> firsts() const {
    constexpr std::size_t depth = std::tuple_size_v<decltype(under())>;
    std::vector<First> all;
    all.reserve(4);
    this->root().store_.each_under(under(), [&](const auto& fact, Dot /*dot*/) {
      if (all.empty() || all.back() != std::get<depth>(fact)) all.push_back(std::get<depth>(fact));
      return true;
    });
    return all;
  }

  /// Removes the facts here or, given a first part, those that start with it.
  template <class... Part>
  [[nodiscard]] Root erase(Writer writer, const Part&... part) {
    return Root::holding(this->root().store_.replace(writer, under(part...), std::nullopt));
  }
  /// The same, and adds `value` as a fact.
  template <class... Part>
  [[nodiscard]] Root put(Writer writer, const First& value, const Part&... part) {
    return Root::holding(this->root().store_.replace(writer, under(part...), typename Root::Fact(under(value))));
  }

  /// A handle to the `Value` under `key`. It can edit only if `self` can.
  template <class Value, class This>
  [[nodiscard]] static auto inside(This& self, const First& key) {
    auto keys = std::tuple_cat(self.path(), std::tuple<First>(key));
    using Within = Inside<std::remove_reference_t<decltype(self.root())>, decltype(keys)>;
    return typename Value::template In<Within>(self.root(), std::move(keys));
  }

 private:
  template <class... Part>
  [[nodiscard]] auto under(const Part&... part) const {
    return std::apply([&](const auto&... keys) { return std::tie(keys..., part...); }, this->path());
  }
};

}  // namespace aunar::detail
