#pragma once

// Sets that are wrong on purpose.

#include <aunar/causal/dot.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace aunar::sim::subjects {

/// Its join is union, and nothing records a removal.
struct DeletingSet {
  static constexpr std::string_view type_name = "deleting-set";
  static auto fields() { return std::tuple(&DeletingSet::held); }
  std::set<std::string> held;

  [[nodiscard]] std::vector<std::string> elements() const { return {held.begin(), held.end()}; }
  DeletingSet add(Writer /*writer*/, const std::string& element) {
    held.insert(element);
    return {{element}};
  }
  DeletingSet remove(Writer /*writer*/, const std::string& element) {
    held.erase(element);
    return *this;
  }
  void join(const DeletingSet& other) { held.insert(other.held.begin(), other.held.end()); }
  bool operator==(const DeletingSet&) const = default;
};

enum class TagFault { drops_removals, tag_is_value, ignores_gaps };

/// The textbook observed-remove set, with one fault. Each add has a tag, and a tag that was seen and is gone was
/// removed.
template <TagFault Fault>
struct BrokenTagSet {
  using Tag = std::pair<Writer, std::uint64_t>;
  static constexpr std::string_view type_name = "broken-tag-set";
  static auto fields() { return std::tuple(&BrokenTagSet::held, &BrokenTagSet::seen); }
  std::map<Tag, std::string> held;
  std::set<Tag> seen;

  [[nodiscard]] std::vector<std::string> elements() const {
    std::set<std::string> distinct;
    for (const auto& [tag, element] : held) distinct.insert(element);
    return {distinct.begin(), distinct.end()};
  }
  BrokenTagSet add(Writer writer, const std::string& element) {
    Tag tag{writer, 1};
    while (seen.contains(tag)) ++tag.second;
    if (Fault == TagFault::tag_is_value) tag = {0, static_cast<unsigned char>(element.front())};
    BrokenTagSet delta{{{tag, element}}, tags_of(element)};
    delta.seen.insert(tag);
    merge(delta, true);
    return delta;
  }
  BrokenTagSet remove(Writer /*writer*/, const std::string& element) {
    BrokenTagSet delta{{}, tags_of(element)};
    merge(delta, true);
    return delta;
  }
  void join(const BrokenTagSet& other) {
    merge(other, Fault != TagFault::drops_removals);
    if (Fault != TagFault::ignores_gaps) return;
    // As a version vector would, it takes a writer's latest tag to stand for all before it.
    for (Tag tag : other.seen) {
      while (--tag.second > 0) seen.insert(tag);
    }
  }
  bool operator==(const BrokenTagSet&) const = default;

  [[nodiscard]] std::set<Tag> tags_of(const std::string& element) const {
    std::set<Tag> tags;
    for (const auto& [tag, tagged] : held) {
      if (tagged == element) tags.insert(tag);
    }
    return tags;
  }
  void merge(const BrokenTagSet& other, bool with_removals) {
    std::erase_if(held, [&](const auto& entry) {
      return with_removals && other.seen.contains(entry.first) && !other.held.contains(entry.first);
    });
    for (const auto& entry : other.held) {
      if (!seen.contains(entry.first)) held.insert(entry);
    }
    seen.insert(other.seen.begin(), other.seen.end());
  }
};

}  // namespace aunar::sim::subjects
