#pragma once

#include "files/text/json_text.hpp"

namespace aunar::detail {

/// How a file sets out its JSON. The defaults are those of most tools.
struct Layout {
  /// Whether it has a line for each member.
  bool spread = true;
  std::string newline = "\n";
  std::string indent = "  ";
  /// What follows a key, and what follows a comma within a line.
  std::string colon = ": ";
  std::string gap = " ";

  /// By the first examples that it has.
  [[nodiscard]] static Layout of(const JsonText& file);
  /// Whether it has any example.
  [[nodiscard]] static bool shows_in(const JsonText& file);
  /// With no blanks at all.
  [[nodiscard]] static Layout compact() { return {.spread = false, .colon = ":", .gap = ""}; }
  bool operator==(const Layout&) const = default;

  /// Whether text in the other layout becomes this one by `reindent` alone.
  [[nodiscard]] bool is_like(const Layout& other) const { return spread == other.spread && gap == other.gap; }
  /// Appends text that is in another layout, with this one's line ends and indentation.
  void reindent(std::string_view text, const Layout& from, std::string& out) const;
  /// Appends a value in this layout, without its comments. `margin` is the indentation of the line that it starts on.
  /// On one line, `pad` stands inside an object's braces.
  void lay_out(const Written& value, std::string_view margin, std::string_view pad, std::string& out) const;
};

}  // namespace aunar::detail
