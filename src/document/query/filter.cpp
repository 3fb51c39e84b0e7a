#include <algorithm>

#include "document/access.hpp"
#include "document/facts/value.hpp"
#include "document/json/spelling.hpp"
#include "document/query/clause.hpp"
#include "document/replica.hpp"

namespace aunar::detail {
namespace {

/// `place` is a pointer into the filter.
[[noreturn]] void refuse_filter(const std::string& place, const std::string& cause) {
  throw Error(ErrorCode::invalid_input,
              "the filter is malformed" + (place.empty() ? "" : " at " + place) + ": " + cause);
}

std::string place_in(const std::string& outer, const std::string& name) {
  return outer + (outer.empty() ? "" : " > ") + name;
}

bool is_operator(std::string_view name) noexcept { return name.starts_with('$'); }

class ConditionReader {
 public:
  ConditionReader(const std::string& path, std::string place) : place_(std::move(place)), condition_{path} {}

  Condition read(const Json& json) && {
    const auto* const members = json.get_ptr<const Json::object_t*>();
    if (members == nullptr || std::ranges::none_of(*members, [](const auto& one) { return is_operator(one.first); })) {
      allow({operand(json)});
      return std::move(condition_);
    }
    for (const auto& [name, value] : *members) read_operator(name, value);
    return std::move(condition_);
  }

 private:
  void read_operator(const std::string& name, const Json& value) {
    const auto expect = [&](bool holds, const char* what) {
      if (!holds) refuse_filter(place_, name + " takes " + what);
    };
    if (name == "$eq") {
      allow({operand(value)});
    } else if (name == "$ne") {
      condition_.unlike = operand(value);
    } else if (name == "$in") {
      expect(value.is_array(), "an array");
      std::vector<Key> keys;
      for (const Json& one : value) keys.push_back(operand(one));
      allow(std::move(keys));
    } else if (name == "$exists") {
      expect(value.is_boolean(), "true or false");
      (value.get<bool>() ? condition_.needs_value : condition_.needs_absence) = true;
    } else if (name == "$lt" || name == "$lte" || name == "$gt" || name == "$gte") {
      expect(value.is_number() || value.is_string(), "a number or a string");
      bound(operand(value), name[1] == 'g', name.ends_with('e'));
    } else {
      refuse_filter(place_,
                    name + " is no operator of a path: those are $eq, $ne, $lt, $lte, $gt, $gte, $in and $exists");
    }
  }

  Key operand(const Json& value) {
    std::ignore = encode_value(value, 0);
    if (value.is_structured()) condition_.depth = KeyDepth::whole;
    return key_of(value, KeyDepth::whole);
  }

  void allow(std::vector<Key> keys) {
    std::ranges::sort(keys);
    if (const auto& before = condition_.among)
      std::erase_if(keys, [&](const Key& key) { return !std::ranges::binary_search(*before, key); });
    condition_.among = std::move(keys);
    condition_.needs_value = true;
  }

  /// Only values of the operand's class compare with it.
  void bound(const Key& key, bool from_below, bool takes_equal) {
    const Key edge = from_below == takes_equal ? key : key + '\xff';
    condition_.low = std::max(condition_.low, from_below ? edge : key.substr(0, 1));
    condition_.high = std::min(condition_.high, from_below ? Key(1, static_cast<char>(key[0] + 1)) : edge);
    condition_.needs_value = true;
  }

  std::string place_;
  Condition condition_;
};

void read_clause(const Json& json, const std::string& place, Filter::Clause& clause) {
  if (!json.is_object()) refuse_filter(place, R"(it must be an object, such as {"/region": "north"})");
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) {
    check_utf8(name, "a filter");
    if (!is_operator(name)) {
      try {
        std::ignore = Pointer(name);
      } catch (const Error& error) {
        refuse_filter(place, error.what());
      }
      clause.conditions.push_back(ConditionReader(name, place_in(place, path_name(name))).read(value));
      continue;
    }
    if (name != "$and" && name != "$or")
      refuse_filter(place, name + " cannot stand here, where a path, $and or $or can");
    if (!value.is_array() || value.empty()) refuse_filter(place, name + " takes an array of at least one filter");
    std::vector<Filter::Clause> choice;
    for (std::size_t i = 0; i < value.size(); ++i) {
      read_clause(value[i], place_in(place, name + "[" + std::to_string(i) + "]"),
                  name == "$and" ? clause : choice.emplace_back());
    }
    if (!choice.empty()) clause.choices.push_back(std::move(choice));
  }
}

}  // namespace

bool Condition::holds(const Node& root) const {
  const Pointer pointer(path);
  const KeysAt keys(root, pointer, depth);
  const auto satisfies = [&](const Key& key) {
    return low <= key && key < high && key != unlike && (!among || std::ranges::binary_search(*among, key));
  };
  if (needs_absence) return !needs_value && keys.possibly_none([](const Key& /*any*/) { return true; });
  return (!needs_value || keys.any(satisfies)) &&
         (!unlike || keys.possibly_none([&](const Key& key) { return key == unlike; }));
}

bool Filter::Clause::holds(const Node& root) const {
  const auto one_holds = [&](const auto& one) { return one.holds(root); };
  return std::ranges::all_of(conditions, one_holds) &&
         std::ranges::all_of(choices,
                             [&](const std::vector<Clause>& choice) { return std::ranges::any_of(choice, one_holds); });
}

Filter::Filter(const Json& filter) {
  check_spelling_depth(filter);
  const auto clause = std::make_shared<Clause>();
  read_clause(filter, "", *clause);
  clause_ = clause;
}

bool Filter::matches(const Document& document) const {
  return !document.empty() && clause_->holds(Access::replica(document).committed().root());
}

}  // namespace aunar::detail
