#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/limits.hpp>

#include <concepts>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace aunar {

/// How a `T` is named, and written as a part of an encoding. Equal values must give equal bytes, and at least one.
///
/// It is defined for bool, integers, enums, `double`, `std::string` and `Bytes`; for optionals, pairs, tuples,
/// vectors, sets and maps of what has one; and for a class with a static `type_name` (a string, or a function that
/// gives one) and:
///   - `static auto fields() { return std::tuple(&T::first, &T::second); }`, or
///   - `void write(ByteWriter&) const` and `static T read(ByteReader&)`, or
///   - `Bytes encode() const` and `static T decode(ByteView, const Limits&)`.
/// For a type that you cannot change, specialise it with `name`, `write` and `read` as below.
template <class T>
struct Codec;

template <class T>
concept Encodable = requires(ByteWriter& out, ByteReader& in, const T& value) {
  { Codec<T>::name() } -> std::convertible_to<std::string>;
  Codec<T>::write(out, value);
  { Codec<T>::read(in) } -> std::same_as<T>;
};

/// A name that is the same in every build and release, such as "or-set<string>". It is stored with the data.
template <Encodable T>
[[nodiscard]] const std::string& type_name() {
  static const std::string name(Codec<T>::name());
  return name;
}

namespace detail {

/// "base<first,second>".
template <class... Arguments>
[[nodiscard]] std::string generic_name(std::string base) {
  char separator = '<';
  ((base += std::exchange(separator, ','), base += Codec<Arguments>::name()), ...);
  return base + '>';
}

template <class T>
concept Named = requires { T::type_name; };
template <class T>
concept HasFields = requires { T::fields(); };
template <class T>
concept WritesItself = requires(const T& value, ByteWriter& out, ByteReader& in) {
  value.write(out);
  { T::read(in) } -> std::same_as<T>;
};
template <class T>
concept SealsItself = requires(const T& value) {
  { T::decode(value.encode(), Limits{}) } -> std::same_as<T>;
};

template <Named T>
[[nodiscard]] std::string given_name() {
  if constexpr (requires { T::type_name(); }) {
    return std::string(T::type_name());
  } else {
    return std::string(T::type_name);
  }
}

template <class T>
void write(ByteWriter& out, const T& value) {
  Codec<T>::write(out, value);
}
template <class T>
void read_into(ByteReader& in, T& value) {
  value = Codec<T>::read(in);
}

template <class Items>
void write_all(ByteWriter& out, const Items& items) {
  out.varint(items.size());
  for (const auto& item : items) {
    if constexpr (requires { typename Items::mapped_type; }) {
      detail::write(out, item.first);
      detail::write(out, item.second);
    } else {
      Codec<typename Items::value_type>::write(out, item);
    }
  }
}

/// Reads a set or a map, which has only one encoding: in order.
template <class Sorted, class Item>
[[nodiscard]] Sorted read_sorted(ByteReader& in) {
  Sorted items;
  for (std::size_t count = in.count(); items.size() < count;) {
    const std::size_t before = items.size();
    const auto added = items.emplace_hint(items.end(), Codec<Item>::read(in));
    if (items.size() == before || std::next(added) != items.end()) in.fail("keys are out of order");
  }
  return items;
}

void write_double(ByteWriter& out, double value);
[[nodiscard]] double read_double(ByteReader& in);

}  // namespace detail

/// Named by sign and width, so use the fixed-width types for data that moves between platforms.
template <std::integral T>
struct Codec<T> {
  static std::string name() {
    if constexpr (std::same_as<T, bool>) return "bool";
    return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T));
  }
  static void write(ByteWriter& out, T value) {
    if constexpr (std::is_signed_v<T>) {
      out.signed_varint(value);
    } else {
      out.varint(value);
    }
  }
  static T read(ByteReader& in) {
    const auto wide = [&] {
      if constexpr (std::is_signed_v<T>) {
        return in.signed_varint();
      } else {
        return in.varint();
      }
    }();
    if (static_cast<T>(wide) != wide) in.fail("a number is out of range for " + name());
    return static_cast<T>(wide);
  }
};

template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  using Number = Codec<std::underlying_type_t<T>>;
  static std::string name() { return Number::name(); }
  static void write(ByteWriter& out, T value) { Number::write(out, static_cast<std::underlying_type_t<T>>(value)); }
  static T read(ByteReader& in) { return static_cast<T>(Number::read(in)); }
};

/// -0.0 equals 0.0, and is written as it. NaN equals nothing, and throws `Error` (invalid_input).
template <>
struct Codec<double> {
  static std::string name() { return "double"; }
  static void write(ByteWriter& out, double value) { detail::write_double(out, value); }
  static double read(ByteReader& in) { return detail::read_double(in); }
};

template <>
struct Codec<std::string> {
  static std::string name() { return "string"; }
  static void write(ByteWriter& out, const std::string& value) { out.string(value); }
  static std::string read(ByteReader& in) { return std::string(in.string()); }
};

template <>
struct Codec<Bytes> {
  static std::string name() { return "bytes"; }
  static void write(ByteWriter& out, const Bytes& value) { out.sized(value); }
  static Bytes read(ByteReader& in) {
    const ByteView bytes = in.sized();
    return {bytes.begin(), bytes.end()};
  }
};

template <Encodable T>
struct Codec<std::optional<T>> {
  static std::string name() { return detail::generic_name<T>("optional"); }
  static void write(ByteWriter& out, const std::optional<T>& value) {
    detail::write(out, value.has_value());
    if (value) detail::write(out, *value);
  }
  static std::optional<T> read(ByteReader& in) {
    if (!Codec<bool>::read(in)) return std::nullopt;
    return Codec<T>::read(in);
  }
};

template <Encodable T>
struct Codec<std::vector<T>> {
  static std::string name() { return detail::generic_name<T>("vector"); }
  static void write(ByteWriter& out, const std::vector<T>& values) { detail::write_all(out, values); }
  static std::vector<T> read(ByteReader& in) {
    std::vector<T> values;
    for (std::size_t left = in.count(); left > 0; --left) values.push_back(Codec<T>::read(in));
    return values;
  }
};

template <Encodable... Parts>
struct Codec<std::tuple<Parts...>> {
  static std::string name() { return detail::generic_name<Parts...>("tuple"); }
  static void write(ByteWriter& out, const std::tuple<Parts...>& value) {
    std::apply([&](const Parts&... parts) { (detail::write(out, parts), ...); }, value);
  }
  // Braces evaluate from left to right.
  static std::tuple<Parts...> read(ByteReader& in) { return std::tuple<Parts...>{Codec<Parts>::read(in)...}; }
};

template <Encodable First, Encodable Second>
struct Codec<std::pair<First, Second>> {
  static std::string name() { return detail::generic_name<First, Second>("tuple"); }
  static void write(ByteWriter& out, const std::pair<First, Second>& value) {
    detail::write(out, value.first);
    detail::write(out, value.second);
  }
  static std::pair<First, Second> read(ByteReader& in) { return {Codec<First>::read(in), Codec<Second>::read(in)}; }
};

template <Encodable T>
struct Codec<std::set<T>> {
  static std::string name() { return detail::generic_name<T>("set"); }
  static void write(ByteWriter& out, const std::set<T>& values) { detail::write_all(out, values); }
  static std::set<T> read(ByteReader& in) { return detail::read_sorted<std::set<T>, T>(in); }
};

template <Encodable Key, Encodable T>
struct Codec<std::map<Key, T>> {
  static std::string name() { return detail::generic_name<Key, T>("map"); }
  static void write(ByteWriter& out, const std::map<Key, T>& values) { detail::write_all(out, values); }
  static std::map<Key, T> read(ByteReader& in) { return detail::read_sorted<std::map<Key, T>, std::pair<Key, T>>(in); }
};

/// The name lists the fields' types, so data from before a change of fields is refused instead of misread.
template <detail::Named T>
  requires detail::HasFields<T>
struct Codec<T> {
  static std::string name() {
    const auto of = []<class... Fields, class... Owners>(Fields Owners::*...) {
      return detail::generic_name<Fields...>(detail::given_name<T>());
    };
    return std::apply(of, T::fields());
  }
  static void write(ByteWriter& out, const T& value) {
    std::apply([&](auto... fields) { (detail::write(out, value.*fields), ...); }, T::fields());
  }
  static T read(ByteReader& in) {
    T value{};
    std::apply([&](auto... fields) { (detail::read_into(in, value.*fields), ...); }, T::fields());
    return value;
  }
};

template <detail::Named T>
  requires(!detail::HasFields<T> && (detail::WritesItself<T> || detail::SealsItself<T>))
struct Codec<T> {
  static std::string name() { return detail::given_name<T>(); }
  static void write(ByteWriter& out, const T& value) {
    if constexpr (detail::WritesItself<T>) {
      value.write(out);
    } else {
      out.sized(value.encode());
    }
  }
  static T read(ByteReader& in) {
    if constexpr (detail::WritesItself<T>) {
      return T::read(in);
    } else {
      const ByteView bytes = in.sized();
      return T::decode(bytes, in.limits_for(bytes));
    }
  }
};

}  // namespace aunar
