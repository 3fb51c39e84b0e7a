#pragma once

#include <concepts>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>

namespace aunar::sim::detail {

/// A read as text for a report.
template <class T>
[[nodiscard]] std::string show(const T& value) {
  std::string parts;
  const auto append = [&parts](const auto& part) { parts += (parts.empty() ? "" : ", ") + detail::show(part); };
  if constexpr (requires { value.dump(); }) {
    return value.dump();
  } else if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return '"' + std::string(value) + '"';
  } else if constexpr (requires { value.has_value(); }) {
    return value.has_value() ? detail::show(*value) : "nothing";
  } else if constexpr (requires { std::begin(value); }) {
    for (const auto& item : value) append(item);
    return '[' + parts + ']';
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](const auto&... items) { (append(items), ...); }, value);
    return '(' + parts + ')';
  } else {
    std::ostringstream out;
    out << value;
    return out.str();
  }
}

}  // namespace aunar::sim::detail
