#pragma once

// Transactions on a text with marks, and the check of what they leave.

#include "documents.hpp"
#include "traces/trace.hpp"

#include <map>
#include <span>
#include <variant>

namespace aunar::bench {

/// A null value takes the mark away.
struct Marking {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string name;
  Json value;
  Expand expand = Expand::after;
};

/// One transaction.
using RichEdit = std::variant<traces::Patch, Marking>;

inline void play(Document& document, std::span<const RichEdit> edits) {
  Handle text = document.handle(traces::text_path);
  for (const RichEdit& edit : edits) {
    document.edit([&](Transaction& tx) {
      if (const auto* patch = std::get_if<traces::Patch>(&edit)) {
        text.splice(tx, patch->at, patch->deleted, patch->text);
      } else {
        const auto& mark = std::get<Marking>(edit);
        tx.mark(traces::text_path, mark.from, mark.to, mark.name, mark.value, mark.expand);
      }
    });
  }
}

/// Checks the text, which is ASCII, and that each character has the last value of each name that it was given.
/// What a character takes as it is typed is left out, since libraries differ on that.
inline void check_spans(const Json& spans, std::span<const RichEdit> edits) {
  std::string text;
  std::vector<std::uint32_t> characters;                       // In order, as indexes into `given`.
  std::vector<std::map<std::string_view, const Json*>> given;  // For each character that was ever typed.
  for (const RichEdit& edit : edits) {
    if (const auto* patch = std::get_if<traces::Patch>(&edit)) {
      text.replace(patch->at, patch->deleted, patch->text);
      auto at = characters.begin() + static_cast<std::ptrdiff_t>(patch->at);
      at = characters.insert(characters.erase(at, at + static_cast<std::ptrdiff_t>(patch->deleted)), patch->text.size(),
                             0);
      for (std::size_t i = 0; i < patch->text.size(); ++i, given.emplace_back())
        *at++ = static_cast<std::uint32_t>(given.size());
    } else {
      const auto& mark = std::get<Marking>(edit);
      for (std::size_t at = mark.from; at < mark.to; ++at) given[characters[at]][mark.name] = &mark.value;
    }
  }

  std::string read;
  for (const Json& span : spans) {
    const Json attributes = span.value("attributes", Json::object());
    std::size_t at = read.size();
    for (read += span.at("insert").get<std::string>(); at < read.size(); ++at) {
      for (const auto& [name, value] : given[characters.at(at)]) {
        check(attributes.value(name, Json()) == *value, "each character has the marks that it was last given");
      }
    }
  }
  check(read == text, "the text is what was typed");
}

}  // namespace aunar::bench
