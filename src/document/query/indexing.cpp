// An index has a key for each combination of the values at its paths. It only narrows a search, so a long value is cut
// short, and the filter decides.

#include <algorithm>

#include "document/access.hpp"
#include "document/query/clause.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

constexpr std::size_t most_index_paths = 8;
constexpr std::size_t most_key_bytes = 128;
// A document with more has this one key instead, which every search reads.
constexpr std::size_t most_index_keys = 1024;
constexpr char crowded_key = '\xfe';
// No key of a value starts with this.
constexpr char after_all_keys = '\xff';

Bytes bytes_of(const Key& key) { return {as_bytes(key).begin(), as_bytes(key).end()}; }

Key indexed(const Key& key) {
  const auto kind = static_cast<KeyClass>(key[0]);
  return kind == KeyClass::array || kind == KeyClass::object ? Key{key[0], '\0'} : key.substr(0, most_key_bytes);
}

void sort_uniquely(std::vector<Key>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

/// Puts each of `ends` after each of `starts`, unless that makes too many.
bool extend_keys(std::vector<Key>& starts, std::vector<Key> ends) {
  for (Key& end : ends) end = indexed(end);
  sort_uniquely(ends);
  if (starts.size() * ends.size() > most_index_keys) return false;
  for (const Key& start : std::exchange(starts, {})) {
    for (const Key& end : ends) starts.push_back(start + end);
  }
  return true;
}

std::vector<Key> keys_at(const Document& document, std::string_view path) {
  const Pointer pointer(path);
  std::vector<Key> keys;
  std::ignore =
      KeysAt(Access::replica(document).committed().root(), pointer, KeyDepth::class_only).any([&](const Key& key) {
        keys.push_back(key);
        return false;
      });
  return keys;
}

/// The condition that narrows a path most, or null.
const Condition* narrowest(const Filter::Clause& clause, const std::string& path) {
  const Condition* found = nullptr;
  for (const Condition& condition : clause.conditions) {
    if (condition.path == path && condition.needs_value && (found == nullptr || condition.among)) found = &condition;
  }
  return found;
}

/// Equal values at the first paths, and then a range at the next.
Filter::Plan plan_conditions(const Filter::Clause& clause, std::span<const std::string> paths) {
  Filter::Plan plan;
  std::vector<Key> starts{""};
  Key low;
  Key high{after_all_keys};
  for (const std::string& path : paths) {
    const Condition* const condition = narrowest(clause, path);
    if (condition == nullptr || (condition->among && !extend_keys(starts, *condition->among))) break;
    ++plan.paths;
    if (condition->among) continue;
    low = condition->low.substr(0, most_key_bytes);
    high = std::min(condition->high, Key{static_cast<char>(KeyClass::missing)});
    if (high.size() >= most_key_bytes) high = high.substr(0, most_key_bytes) + after_all_keys;
    break;
  }
  for (const Key& start : low < high ? starts : std::vector<Key>())
    plan.ranges.push_back({bytes_of(start + low), bytes_of(start + high)});
  return plan;
}

Filter::Plan plan_clause(const Filter::Clause& clause, std::span<const std::string> paths) {
  Filter::Plan best = plan_conditions(clause, paths);
  for (const std::vector<Filter::Clause>& choice : clause.choices) {
    Filter::Plan all{.paths = paths.size()};
    for (const Filter::Clause& one : choice) {
      Filter::Plan plan = plan_clause(one, paths);
      all.paths = std::min(all.paths, plan.paths);
      std::ranges::move(plan.ranges, std::back_inserter(all.ranges));
    }
    if (all.paths > best.paths) best = std::move(all);
  }
  return best;
}

}  // namespace

std::optional<Filter::Plan> Filter::plan(std::span<const std::string> paths) const {
  Plan plan = plan_clause(*clause_, paths);
  if (plan.paths == 0) return std::nullopt;
  plan.ranges.push_back({bytes_of({crowded_key}), bytes_of({after_all_keys})});
  return plan;
}

void check_index_paths(std::span<const std::string> paths) {
  if (paths.empty() || paths.size() > most_index_paths)
    throw Error(ErrorCode::invalid_input, "an index has from 1 to " + std::to_string(most_index_paths) + " paths");
  for (const std::string& path : paths) std::ignore = Pointer(path);
}

std::vector<Bytes> index_keys(const Document& document, std::span<const std::string> paths) {
  if (document.empty()) return {};
  std::vector<Key> keys{""};
  for (const std::string& path : paths) {
    std::vector<Key> values = keys_at(document, path);
    if (values.empty()) values.push_back({static_cast<char>(KeyClass::missing)});
    if (!extend_keys(keys, std::move(values))) return {bytes_of({crowded_key})};
  }
  std::vector<Bytes> all;
  all.reserve(keys.size());
  for (const Key& key : keys) all.push_back(bytes_of(key));
  return all;
}

Bytes sort_key(const Document& document, std::string_view path, bool descending) {
  std::vector<Key> keys = keys_at(document, path);
  // An array sorts by its members.
  if (keys.size() > 1) std::erase(keys, key_of(Json::array(), KeyDepth::class_only));
  for (Key& key : descending ? std::span(keys) : std::span<Key>()) {
    for (char& byte : key) byte = static_cast<char>(~byte);
  }
  return bytes_of(keys.empty() ? Key{after_all_keys} : std::ranges::min(keys));
}

}  // namespace aunar::detail
