#pragma once

#include <aunar/document/json.hpp>
#include <aunar/function_ref.hpp>

#include "document/read/pointer.hpp"
#include "document/read/view.hpp"

// A filter, an index and a sort all see a document as keys: bytes that sort as the values at a path do.

namespace aunar::detail {

/// A class of values, then what orders them within it. Numbers are equal by value. No key starts with another.
using Key = std::string;

/// The first byte of a key.
enum class KeyClass : char { null = 1, boolean, number, string, bytes, array, object, missing };

/// How much of an array or an object its key has.
enum class KeyDepth { class_only, whole };

[[nodiscard]] Key key_of(const Json& value, KeyDepth depth);

/// The values that a path leads to: on each side of a conflict, and in an array both itself and each member. A token
/// that is no index passes through each element of an array.
class KeysAt {
 public:
  using Test = FunctionRef<bool(const Key&)>;

  /// All three outlive it.
  KeysAt(const Node& root, const Pointer& path, KeyDepth depth) noexcept : root_(root), path_(path), depth_(depth) {}

  /// Whether any passes. It stops at the first that does.
  [[nodiscard]] bool any(Test test) const { return can_be(true, root_, 0, test); }
  /// Whether the conflicts could be settled so that none passes.
  [[nodiscard]] bool possibly_none(Test test) const { return can_be(false, root_, 0, test); }

 private:
  /// Whether, by some choice of sides, it can be `passed` that any passes. An array's members are not looked into.
  [[nodiscard]] bool can_be(bool passed, const Node& slot, std::size_t token, Test test, bool is_member = false) const;
  [[nodiscard]] bool side_can_be(bool passed, const Occupant& side, std::size_t token, Test test, bool is_member) const;
  [[nodiscard]] bool any_in(const Json& value, std::size_t token, Test test, bool is_member) const;

  const Node& root_;
  const Pointer& path_;
  KeyDepth depth_;
};

}  // namespace aunar::detail
