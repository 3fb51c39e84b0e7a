#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

// Bytes are written as base64 strings, and control characters always as escapes.

namespace aunar::cli {

/// Prints a result: indented and coloured on a terminal, else on one line.
void print_json(const nlohmann::json& json);

/// Prints what `to_json_text` gave, as `print_json` would print that value to a file.
void print_json_line(std::string_view line);

/// Prints the lines that are written to it likewise, many at a time. The last of them need a flush.
class JsonLinePrinter final : public std::streambuf {
 public:
  [[nodiscard]] bool has_printed() const noexcept { return has_printed_; }

 protected:
  std::streamsize xsputn(const char* text, std::streamsize size) override;
  int overflow(int character) override;
  int sync() override;

 private:
  std::string held_;
  bool has_printed_ = false;
};

/// JSON on one line, with no line break after it. It is coloured if standard output is.
[[nodiscard]] std::string json_line(const nlohmann::json& json);
/// With no colour, and on one line unless it is `indented`.
[[nodiscard]] std::string plain_json(const nlohmann::json& json, bool indented = false);

}  // namespace aunar::cli
