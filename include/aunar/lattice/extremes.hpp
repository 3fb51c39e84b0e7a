#pragma once

#include <aunar/lattice/element.hpp>

#include <functional>
#include <optional>
#include <string>

namespace aunar {
namespace detail {

/// The value that no other comes `Before`.
template <Element T, class Before>
class Extreme {
 public:
  static std::string type_name() { return generic_name<T>(std::same_as<Before, std::less<>> ? "min" : "max"); }

  Extreme() = default;
  explicit Extreme(T value) : value_(std::move(value)) { expect_ordered(*value_); }

  /// Nothing, until a value is offered.
  [[nodiscard]] const std::optional<T>& value() const noexcept { return value_; }
  /// Keeps `value` if it beats the present one. Returns the delta, which is the bottom if it does not.
  [[nodiscard]] Extreme offer(T value) {
    Extreme delta = Extreme(std::move(value)).difference(*this);
    join(delta);
    return delta;
  }

  void join(const Extreme& other) {
    if (other.beats(*this)) value_ = T(*other.value_);
  }
  [[nodiscard]] Extreme difference(const Extreme& known) const { return beats(known) ? *this : Extreme{}; }
  bool operator==(const Extreme&) const = default;

  void write(ByteWriter& out) const { detail::write(out, value_); }
  [[nodiscard]] static Extreme read(ByteReader& in) {
    Extreme result;
    read_into(in, result.value_);
    return result;
  }

 private:
  [[nodiscard]] bool beats(const Extreme& other) const {
    return value_ && (!other.value_ || Before{}(*value_, *other.value_));
  }

  std::optional<T> value_;
};

}  // namespace detail

/// The greatest, or the least, of the values ever offered. It holds one value, and each call is one comparison.
template <Element T>
using Max = detail::Extreme<T, std::greater<>>;
template <Element T>
using Min = detail::Extreme<T, std::less<>>;

}  // namespace aunar
