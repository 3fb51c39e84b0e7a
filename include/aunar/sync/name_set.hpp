#pragma once

#include <aunar/sync/selection.hpp>

#include <optional>
#include <set>
#include <span>

namespace aunar::detail {

/// All the names with one prefix, and others beside them. It can hold a `Selection` and more, or no name at all, and
/// finds a name in logarithmic time.
struct NameSet {
  std::optional<std::string> prefix;
  /// None of them starts with `prefix`.
  std::set<std::string, std::less<>> names;

  [[nodiscard]] static NameSet of(const Selection& selection, std::span<const std::string> also = {});

  [[nodiscard]] bool has_prefix_of(std::string_view name) const { return prefix && name.starts_with(*prefix); }
  [[nodiscard]] bool contains(std::string_view name) const { return has_prefix_of(name) || names.contains(name); }
  void insert(const std::string& name);
  /// What is in both.
  [[nodiscard]] NameSet within(const NameSet& other) const;
  /// What `other` lacks. The result has all of the prefix, unless `other` has.
  [[nodiscard]] NameSet beyond(const NameSet& other) const;
  /// It as up to two selections, of which the prefix is the first.
  [[nodiscard]] std::vector<Selection> selections() const;

  bool operator==(const NameSet&) const = default;
};

}  // namespace aunar::detail
