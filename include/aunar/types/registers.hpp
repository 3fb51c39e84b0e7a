#pragma once

#include <aunar/causal/causal.hpp>
#include <aunar/lattice/extremes.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace aunar {

/// A latest-wins register. Of concurrent writes, the one with the highest stamp stays, ties going to the greater
/// writer, and the others are lost without notice. It holds one value, and each call is O(1).
template <Element T>
class LWWRegister {
 public:
  static std::string type_name() { return detail::generic_name<T>("lww-register"); }

  LWWRegister() = default;

  /// Nothing, until the first write.
  [[nodiscard]] std::optional<T> value() const {
    return latest_.value() ? std::optional<T>(std::get<2>(*latest_.value())) : std::nullopt;
  }
  /// The stamp of the value, or 0.
  [[nodiscard]] std::uint64_t stamp() const noexcept { return latest_.value() ? std::get<0>(*latest_.value()) : 0; }

  /// Writes at the time `now`, in any unit that all replicas share, and returns the delta. The stamp is at least one
  /// past the present one, so a write always replaces what it saw, however wrong either clock is.
  [[nodiscard]] LWWRegister set(Writer writer, T value, std::uint64_t now) {
    constexpr std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
    if (stamp() == last) throw Error(ErrorCode::limit, "the register's stamp would overflow 2^64 - 1");
    // No clock can use up the upper half of the stamps, which leaves room for the writes after it.
    return LWWRegister(latest_.offer({std::max(std::min(now, last / 2), stamp() + 1), writer, std::move(value)}));
  }

  void join(const LWWRegister& other) { latest_.join(other.latest_); }
  [[nodiscard]] LWWRegister difference(const LWWRegister& known) const {
    return LWWRegister(latest_.difference(known.latest_));
  }
  bool operator==(const LWWRegister&) const = default;

  void write(ByteWriter& out) const { latest_.write(out); }
  [[nodiscard]] static LWWRegister read(ByteReader& in) { return LWWRegister(Latest::read(in)); }

 private:
  using Latest = Max<std::tuple<std::uint64_t, Writer, T>>;

  explicit LWWRegister(Latest latest) : latest_(std::move(latest)) {}

  Latest latest_;
};

/// A multi-value register. A write replaces the values that it has seen, so concurrent writes are all kept until a
/// later one settles them. It holds one value for each, and a few bytes for each writer, which its deltas carry too.
/// Edits cost O(values + writers), and return their delta. `join`, `version` and `difference` are in
/// causal/causal.hpp.
template <Element T, class Place = detail::Whole>
class MVRegister : public detail::Causal<MVRegister<T, Place>, std::tuple<T>, Place> {
 public:
  static std::string type_name() { return detail::generic_name<T>("mv-register"); }
  template <class Other>
  using In = MVRegister<T, Other>;
  using MVRegister::Causal::Causal;

  /// None, one, or each side of a conflict. They are in order, and equal ones show once.
  [[nodiscard]] std::vector<T> values() const { return this->firsts(); }
  [[nodiscard]] bool in_conflict() const { return values().size() > 1; }

  [[nodiscard]] auto set(Writer writer, const T& value) { return this->put(writer, value); }
  [[nodiscard]] auto clear(Writer writer) { return this->erase(writer); }

  /// Settles a conflict by writing `resolver(values())`. With no conflict, it does nothing and returns the bottom.
  template <std::invocable<const std::vector<T>&> Resolver>
  [[nodiscard]] auto resolve(Writer writer, Resolver&& resolver) {
    const std::vector<T> sides = values();
    if (sides.size() < 2) return typename MVRegister::Root{};
    return set(writer, std::invoke(std::forward<Resolver>(resolver), sides));
  }
  [[nodiscard]] auto resolve_max(Writer writer) {
    return resolve(writer, [](const std::vector<T>& sides) { return sides.back(); });
  }
  [[nodiscard]] auto resolve_min(Writer writer) {
    return resolve(writer, [](const std::vector<T>& sides) { return sides.front(); });
  }
};

}  // namespace aunar
