#include "subjects/catalogue.hpp"

#include <algorithm>

namespace aunar::sim::subjects {

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> all = [] {
    std::vector<Entry> entries;
    for (const auto& part : {plain(), causal(), broken()}) entries.insert(entries.end(), part.begin(), part.end());
    return entries;
  }();
  return all;
}

const Entry* find_entry(std::string_view name) {
  const auto found =
      std::ranges::find_if(catalogue(), [&](const Entry& entry) { return entry.subject.name() == name; });
  return found == catalogue().end() ? nullptr : &*found;
}

}  // namespace aunar::sim::subjects
