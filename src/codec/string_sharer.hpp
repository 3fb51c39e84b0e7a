#pragma once

#include <functional>
#include <vector>

#include "codec/small_string.hpp"

namespace aunar::detail {

/// Has long strings that recur share their memory, as the keys of records do. It remembers a fixed number of them.
class StringSharer {
 public:
  /// A string that equals `text`.
  [[nodiscard]] SmallString operator()(SmallString text) {
    if (!text.on_heap() || ++met_ < least_worth_remembering) return text;
    recent_.resize(most_remembered);
    SmallString& recent = recent_[std::hash<std::string_view>()(text.view()) % most_remembered];
    if (recent != text) recent = std::move(text);
    return recent;
  }

 private:
  static constexpr std::size_t least_worth_remembering = 64;
  static constexpr std::size_t most_remembered = 1024;

  std::size_t met_ = 0;
  std::vector<SmallString> recent_;
};

}  // namespace aunar::detail
