#pragma once

#include <aunar/lattice/difference.hpp>

#include "target.hpp"

namespace aunar::fuzz {

/// The join, or nothing if the two use one dot for different facts.
template <Lattice T>
std::optional<T> try_join(const std::optional<T>& left, const std::optional<T>& right) {
  if (!left || !right) return std::nullopt;
  T both = *left;
  try {
    both.join(*right);
    return both;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::diverged) throw;
    require(both == *left, "a refused join changes nothing");
    return std::nullopt;
  }
}

/// The round trip of `a` and of a join, and the laws of join among the three.
template <Storable T>
void check_laws(const T& a, const T& b, const T& c) {
  const Bytes bytes = encode(a);
  const T again = decode<T>(bytes);
  require(again == a && encode(again) == bytes, "a value survives a round trip");
  require(try_join<T>(a, again) == a, "join is idempotent");
  require(try_join<T>(a, T{}) == a && try_join<T>(T{}, a) == a, "the bottom changes nothing");

  const auto ab = try_join<T>(a, b), ba = try_join<T>(b, a);
  require(ab == ba, "join is commutative");
  if (!ab) return;
  require(encode(*ab) == encode(*ba), "equal values have equal bytes");
  require(decode<T>(encode(*ab)) == *ab, "a join survives a round trip");
  require(try_join<T>(ab, a) == ab && try_join<T>(ab, b) == ab, "a join holds both sides");
  const T lacked = decode<T>(encode(difference(a, b)));
  require(try_join<T>(a, lacked) == a, "a difference holds nothing new");

  // One order may remove a dot before the two facts that share it meet, so only one order need be refused.
  const auto left = try_join<T>(ab, c), right = try_join<T>(a, try_join<T>(b, c));
  require(!left || !right || left == right, "join is associative");
}

}  // namespace aunar::fuzz
