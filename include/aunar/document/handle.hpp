#pragma once

#include <aunar/document/json.hpp>
#include <aunar/document/position.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace aunar {

class Transaction;

namespace detail {
class Node;

/// The container that a path led to, and its kind. It holds while the state has the same layout.
struct Lookup {
  std::uint64_t layout = 0;
  Node* container = nullptr;
  std::uint8_t kind = 0;
};
}  // namespace detail

/// A text, a list or a map, from `Document::handle`. Each edit does what the same edit of `Transaction` does at
/// `path()`, but throws wrong_kind where that holds another kind. It is quicker: a handle remembers the way there.
///
/// A handle is a value. It may outlive its document, and serves any replica of it, on one thread at a time.
class Handle {
 public:
  /// It names list elements and tree nodes by their ids, so it follows them wherever they move.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// Of a text.
  void splice(Transaction& tx, std::size_t at, std::size_t deleted, std::string_view text,
              Unit unit = Unit::code_points);

  /// Of a map. A key is taken as it is: it needs no escapes, and one of digits is no index.
  void set(Transaction& tx, std::string_view key, Json value, Syntax syntax = Syntax::plain);
  template <class String>
    requires(std::is_convertible_v<const String&, std::string_view> && !std::is_same_v<String, Json> &&
             !std::is_null_pointer_v<String>)
  void set(Transaction& tx, std::string_view key, const String& value) {
    set_string(tx, key, value);
  }
  void remove(Transaction& tx, std::string_view key);

  /// Of a list, a tree, or the `children` of a node.
  void insert(Transaction& tx, std::size_t index, Json value, Syntax syntax = Syntax::plain);
  void remove(Transaction& tx, std::size_t index);

  /// Of an element or a node: moves it so that it has this index in `list`, which is its own or one of its tree's.
  void move(Transaction& tx, Handle& list, std::size_t index);

 private:
  friend class Document;
  explicit Handle(std::string path) noexcept : path_(std::move(path)) {}
  void set_string(Transaction& tx, std::string_view key, std::string_view value);
  template <class Edit>
  void edit(Transaction& tx, const Edit& edit);

  std::string path_;
  detail::Lookup lookup_;
};

}  // namespace aunar
