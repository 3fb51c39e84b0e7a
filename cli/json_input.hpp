#pragma once

#include "command.hpp"

#include <aunar/document/json.hpp>

#include <optional>

// Errors and warnings name the file, the line and the column.

namespace aunar::cli {

/// A file's JSON. Its text is freed before this returns.
[[nodiscard]] Json read_json(const std::string& path, const Limits& limits);

/// A file's JSON, as its text if nothing in it needs a remark: see `detail::is_ordinary_json`.
struct JsonInput {
  std::string text;
  /// Otherwise it is parsed.
  std::optional<Json> json;
};
[[nodiscard]] JsonInput read_json_input(const std::string& path, const Limits& limits);

/// The array of a file's operations, which it holds as one JSON text or as one on each line.
[[nodiscard]] Json read_patch(const std::string& path, const Limits& limits);

/// Warns of the first few repeated keys in one source.
class RepeatedKeys {
 public:
  explicit RepeatedKeys(std::string source) : source_(std::move(source)) {}
  void note(const std::string& warning);

 private:
  std::string source_;
  std::size_t count_ = 0;
};

/// The JSON that was given for a parameter.
[[nodiscard]] Json parse_argument(const std::string& name, std::string_view text);

inline const Parameter string_parameter{"[--string]", "take VALUE as a string, whatever it looks like"};

/// VALUE: JSON if it parses and --string is absent, else a string. Broken JSON is an error.
[[nodiscard]] Json value_of(const Arguments& arguments);

}  // namespace aunar::cli
