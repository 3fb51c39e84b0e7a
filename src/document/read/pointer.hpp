#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "document/state/node.hpp"

// JSON Pointers (RFC 6901), and the slots that they lead to.

namespace aunar::detail {

/// A pointer's tokens, each held as the step to a key. In a list a token is an index, an id, or `-`.
class Pointer {
 public:
  /// Throws `Error` (invalid_input). `text` outlives this.
  explicit Pointer(std::string_view text);

  [[nodiscard]] std::size_t size() const noexcept { return tokens_.size(); }
  [[nodiscard]] const Step& operator[](std::size_t index) const noexcept { return tokens_[index]; }
  /// The text of the first `count` tokens.
  [[nodiscard]] std::string_view prefix(std::size_t count) const noexcept;

 private:
  std::string_view text_;
  SmallVector<Step, 6> tokens_;
};

void append_token(std::string& pointer, std::string_view token);
/// A path as a message names it.
[[nodiscard]] std::string path_name(std::string_view pointer);
[[noreturn]] void refuse_missing(std::string_view pointer);
[[noreturn]] void refuse_kind(const Node& slot, std::string_view path, Tag wanted);
/// Throws `Error` for a position that is past `size` or inside a code point.
[[noreturn]] void refuse_position(std::size_t offset, std::size_t size, std::string_view path);

[[nodiscard]] std::optional<std::size_t> parse_index(std::string_view token) noexcept;
[[nodiscard]] std::string format_element_id(Dot id);
/// Whether a token goes to the slot's list, and not to its map.
[[nodiscard]] bool addresses_list(const Node& slot, const Step& token);
/// The slot that a token leads to from one that shows, or null. The result may be hidden: it may hold only remains.
[[nodiscard]] Node* follow(const Node& slot, const Step& token);

/// The last slot on the way along a pointer, and how many tokens led there. Every slot before it shows.
struct Reached {
  Node* slot;
  std::size_t tokens;
};
[[nodiscard]] Reached reach(Node& root, const Pointer& pointer, std::size_t tokens);
/// The slot at the pointer's end, shown or hidden, or null.
[[nodiscard]] Node* find_slot(Node& root, const Pointer& pointer);
/// The same path with each element's id in place of its index. Throws `Error` (not_found) if one is absent.
[[nodiscard]] std::string path_by_ids(Node& root, std::string_view path);
/// The pointer to a slot, if all the containers around it show.
[[nodiscard]] std::optional<std::string> pointer_to(const Node& slot);

}  // namespace aunar::detail
