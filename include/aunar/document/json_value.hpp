#pragma once

#include <aunar/codec/bytes.hpp>
#include <aunar/document/json.hpp>

#include <compare>
#include <string>
#include <string_view>

namespace aunar {

/// Any JSON value, or bytes, as an element of the plain types: `ORSet<JsonValue>` is Python's `ORSet`.
/// Values are in the order of a document's conflicts, and `1` is not `1.0`. Each call is O(size).
class JsonValue {
 public:
  static constexpr std::string_view type_name = "json";

  /// Null.
  JsonValue();
  /// Throws `Error` as `Transaction::add` does: invalid_input or limit.
  explicit JsonValue(const Json& json);
  [[nodiscard]] Json json() const;

  bool operator==(const JsonValue&) const = default;
  std::strong_ordering operator<=>(const JsonValue& other) const noexcept;

  void write(ByteWriter& out) const { out.string(encoded_); }
  [[nodiscard]] static JsonValue read(ByteReader& in);

 private:
  std::string encoded_;
};

}  // namespace aunar
