#pragma once

#include <aunar/document/json.hpp>

#include "document/facts/fact.hpp"
#include "document/json/json_index.hpp"

namespace aunar::detail {

class JsonView;

/// A JSON text that has been checked, and is read where it stands. It takes a small part of the text's memory.
class IndexedJson {
 public:
  /// `text` must outlive this. O(text).
  explicit IndexedJson(std::string_view text);
  IndexedJson(const IndexedJson&) = delete;
  IndexedJson& operator=(const IndexedJson&) = delete;

  /// Nothing if the text is for `parse_json`, to read or to refuse: see `index_json`.
  [[nodiscard]] std::optional<JsonView> root() const;

 private:
  friend class JsonView;

  /// `place` is the index of the first place that does not begin before `at`.
  [[nodiscard]] JsonView value_at(std::size_t at, std::uint32_t place) const noexcept;

  std::string_view text_;
  std::optional<JsonPlaces> places_;
};

/// One value of an `IndexedJson`, which must outlive it. It reads as what `parse_json` makes of its text.
class JsonView {
 public:
  struct Entry;
  class Entries;

  [[nodiscard]] std::string_view text() const noexcept { return {source_->text_.data() + begin_, end_ - begin_}; }
  [[nodiscard]] bool is_object() const noexcept { return text().front() == '{'; }
  [[nodiscard]] bool is_array() const noexcept { return text().front() == '['; }
  [[nodiscard]] bool is_structured() const noexcept { return is_object() || is_array(); }
  /// The canonical bytes of what is not structured.
  [[nodiscard]] Payload scalar() const;
  [[nodiscard]] Json json() const { return parse_json(text()); }

 private:
  friend class IndexedJson;
  JsonView(const IndexedJson& source, std::size_t begin, std::size_t end, std::uint32_t inner_place) noexcept
      : source_(&source),
        begin_(static_cast<std::uint32_t>(begin)),
        end_(static_cast<std::uint32_t>(end)),
        inner_place_(inner_place) {}

  const IndexedJson* source_;
  std::uint32_t begin_;
  std::uint32_t end_;
  /// The index of the first place that begins after this value does.
  std::uint32_t inner_place_;
};

struct JsonView::Entry {
  /// Of a member: its key as the text has it, with the escapes undone.
  Step name;
  JsonView value;

  [[nodiscard]] std::string_view key() const noexcept { return name.rest(); }
};

/// An array's elements, or an object's members in order of key, with only the last of each. A scalar has none.
class JsonView::Entries : public SmallVector<Entry, 4> {
 public:
  explicit Entries(const JsonView& container);

  [[nodiscard]] bool has_key(std::string_view key) const noexcept;
  [[nodiscard]] bool repeats_a_key() const noexcept { return repeats_a_key_; }

 private:
  void sort_members();

  bool repeats_a_key_ = false;
};

/// False only if an object with these members stands for a map.
[[nodiscard]] bool may_spell_a_kind(const JsonView::Entries& members, Syntax syntax) noexcept;

}  // namespace aunar::detail
