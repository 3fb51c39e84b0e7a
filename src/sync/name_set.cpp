#include <aunar/sync/name_set.hpp>

namespace aunar::detail {

NameSet NameSet::of(const Selection& selection, std::span<const std::string> also) {
  NameSet set;
  if (selection.documents.empty()) set.prefix = selection.prefix;
  for (const std::string& name : selection.documents) {
    if (name.starts_with(selection.prefix)) set.insert(name);
  }
  for (const std::string& name : also) set.insert(name);
  return set;
}

void NameSet::insert(const std::string& name) {
  if (!has_prefix_of(name)) names.insert(name);
}

NameSet NameSet::within(const NameSet& other) const {
  NameSet both;
  for (const auto& [one, another] : {std::pair(this, &other), std::pair(&other, this)}) {
    if (one->prefix && another->has_prefix_of(*one->prefix)) both.prefix = one->prefix;
    for (const std::string& name : one->names) {
      if (another->contains(name)) both.names.insert(name);
    }
  }
  return both;
}

NameSet NameSet::beyond(const NameSet& other) const {
  NameSet more;
  if (prefix && !other.has_prefix_of(*prefix)) more.prefix = prefix;
  for (const std::string& name : names) {
    if (!other.contains(name)) more.names.insert(name);
  }
  return more;
}

std::vector<Selection> NameSet::selections() const {
  std::vector<Selection> all;
  if (prefix) all.emplace_back().prefix = *prefix;
  if (!names.empty()) all.emplace_back().documents.assign(names.begin(), names.end());
  return all;
}

}  // namespace aunar::detail
