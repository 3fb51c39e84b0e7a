#pragma once

#include <aunar/document/document.hpp>

#include <string>
#include <string_view>

// A document that holds a value has a set at its root, of pieces: the type's name, a NUL, and an encoded delta.
// An extension on the root names the type. If replicas put different things under one name, all of them are kept.
namespace aunar::detail {

inline constexpr std::uint64_t value_type_tag = 1;

/// What `DocumentInfo::type` says of it, or nothing if it is empty. A change that is prepared counts.
[[nodiscard]] std::string type_of(const Document& document);
/// Throws `Error` (wrong_kind) unless it is empty or holds that type.
void expect_stored_type(const Document& document, std::string_view name, std::string_view type);

}  // namespace aunar::detail
