#include "document/import/likeness.hpp"

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <map>

#include "document/json/spelling.hpp"
#include "document/state/value.hpp"

namespace aunar::detail {
namespace {

using Hashes = std::vector<std::uint64_t>;

// A trait that more unmatched records share than this says little, and comparing all of them would be quadratic.
constexpr std::size_t most_holders = 16;

std::uint64_t combined(std::size_t seed, std::string_view bytes) {
  boost::hash_combine(seed, std::hash<std::string_view>()(bytes));
  return seed;
}

std::uint64_t hash_scalar(std::uint64_t seed, const Json& scalar) {
  const Payload value = encode_value(scalar, 0);
  return combined(seed, scalar.is_binary() ? make_payload(Tag::string, to_base64(value.rest())).view() : value.view());
}

std::uint64_t hash_json(const Json& json) {
  if (!json.is_structured()) return hash_scalar(0, json);
  std::size_t hash = json.is_object() ? 1 : 2;
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (json.is_object()) hash = combined(hash, entry.key());
    boost::hash_combine(hash, hash_json(*entry));
  }
  return hash;
}

/// A record's traits are its plain values, each with the keys that lead to it.
void add_traits(const Json& json, std::uint64_t path, Hashes& traits) {
  if (!json.is_structured()) return traits.push_back(hash_scalar(path, json));
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    add_traits(*entry, json.is_object() ? combined(path, entry.key()) : path + 1, traits);
  }
}

Hashes traits_of(const Json& record) {
  Hashes traits;
  if (record.is_structured()) add_traits(record, 0, traits);
  std::ranges::sort(traits);
  traits.erase(std::unique(traits.begin(), traits.end()), traits.end());
  return traits;
}

/// The member that says which record this is, by common usage.
const Json* id_of(const Json& record) {
  for (const char* key : {"id", "_id", "ID", "uuid"}) {
    if (record.is_object() && record.contains(key)) return &record[key];
  }
  return nullptr;
}

/// Whether two records have the same id, if both have one.
std::optional<bool> same_id(const Json& left, const Json& right) {
  if (id_of(left) == nullptr || id_of(right) == nullptr) return std::nullopt;
  return identical(*id_of(left), *id_of(right));
}

class Matcher {
 public:
  Matcher(const Json& old_array, const Json& new_array) : old_(old_array), new_(new_array), taken_(new_array.size()) {}

  Matching match() && {
    match_equals();
    match_records();
    match_values();
    return std::move(matching_);
  }

 private:
  struct Trait {
    /// In the whole of each array.
    std::size_t old_count = 0;
    std::size_t new_count = 0;
    /// The unmatched new records that have it.
    std::vector<std::size_t> holders;
  };
  struct Candidate {
    double score;
    std::size_t old_index, new_index;
  };

  void pair(std::size_t old_index, std::size_t new_index) {
    matching_[old_index] = new_index;
    taken_[new_index] = true;
  }

  void match_equals() {
    Hashes old_hashes;
    Hashes new_hashes;
    for (const Json& element : old_) old_hashes.push_back(hash_json(element));
    for (const Json& element : new_) new_hashes.push_back(hash_json(element));
    matching_ = match_equal(old_hashes, new_hashes);
    for (const std::size_t index : matching_) {
      if (index != unmatched) taken_[index] = true;
    }
    // A record that went elsewhere has moved. So has a plain value, if no other is equal to it.
    boost::unordered_flat_map<std::uint64_t, Trait> equals;
    for (const std::uint64_t hash : old_hashes) ++equals[hash].old_count;
    for (std::size_t i = new_.size(); i-- > 0;) {
      ++equals[new_hashes[i]].new_count;
      if (!taken_[i]) equals[new_hashes[i]].holders.push_back(i);
    }
    for (std::size_t i = 0; i < old_.size(); ++i) {
      Trait& equal = equals[old_hashes[i]];
      if (matching_[i] != unmatched || equal.holders.empty()) continue;
      if (!old_[i].is_structured() && equal.old_count + equal.new_count > 2) continue;
      pair(i, equal.holders.back());
      equal.holders.pop_back();
    }
  }

  void match_records() {
    boost::unordered_flat_map<std::uint64_t, Trait> traits;
    std::vector<Hashes> new_traits(new_.size());
    for (std::size_t i = 0; i < new_.size(); ++i) {
      if (!taken_[i]) new_traits[i] = traits_of(new_[i]);
      for (const std::uint64_t trait : new_traits[i]) traits[trait].holders.push_back(i);
    }
    if (traits.empty() || std::ranges::count(matching_, unmatched) == 0) return;
    for (const auto& element : old_) {
      for (const std::uint64_t trait : traits_of(element)) {
        if (const auto found = traits.find(trait); found != traits.end()) ++found->second.old_count;
      }
    }
    const std::vector<Gap> gaps = gaps_of(keep_in_order(matching_), new_.size());
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < old_.size(); ++i) {
      if (matching_[i] != unmatched) continue;
      const Hashes own = traits_of(old_[i]);
      // Each shared trait counts for as much as it is rare.
      std::map<std::size_t, double> scores;
      for (const std::uint64_t trait : own) {
        const auto found = traits.find(trait);
        if (found == traits.end() || found->second.holders.size() > most_holders) continue;
        const auto sharers = static_cast<double>(std::max(found->second.old_count, found->second.holders.size()));
        for (const std::size_t holder : found->second.holders) scores[holder] += 1 / sharers;
      }
      const Gap& gap = *std::ranges::upper_bound(gaps, i, {}, &Gap::old_end);
      for (const auto& [holder, score] : scores) {
        // One telling value is enough for a record that stayed where it was.
        const bool stayed = holder >= gap.new_begin && holder < gap.new_end;
        const std::optional<bool> same = same_id(old_[i], new_[holder]);
        if (same.value_or((stayed && score >= 1) || share_most(own, new_traits[holder]))) {
          candidates.push_back({score + (same ? static_cast<double>(own.size()) : 0), i, holder});
        }
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    for (const auto& [score, old_index, new_index] : candidates) {
      if (matching_[old_index] == unmatched && !taken_[new_index]) pair(old_index, new_index);
    }
  }

  static bool share_most(const Hashes& left, const Hashes& right) {
    const auto shared =
        std::ranges::count_if(left, [&](std::uint64_t t) { return std::ranges::binary_search(right, t); });
    return 2 * static_cast<std::size_t>(shared) > std::max(left.size(), right.size());
  }

  /// Whether a change from one to the other at the same spot is an edit, though they are not alike.
  static bool same_shape(const Json& left, const Json& right, bool only_change) {
    if (!left.is_structured() || !right.is_structured()) return left.is_structured() == right.is_structured();
    if (left.type() != right.type() || !same_id(left, right).value_or(true)) return false;
    if (left.empty() || right.empty()) return true;
    if (left.is_array()) return only_change;
    const auto same_key = [](const auto& one, const auto& other) { return one.first == other.first; };
    const bool typed = left.size() == 1 && left.begin().key().starts_with('$');
    return (only_change || typed) &&
           std::ranges::equal(left.get_ref<const Json::object_t&>(), right.get_ref<const Json::object_t&>(), same_key);
  }

  void match_values() {
    for (const Gap& gap : gaps_of(keep_in_order(matching_), new_.size())) {
      const bool only_change = gap.old_end - gap.old_begin == 1 && gap.new_end - gap.new_begin == 1;
      std::size_t next = gap.new_begin;
      for (std::size_t i = gap.old_begin; i < gap.old_end; ++i) {
        while (next < gap.new_end && taken_[next]) ++next;
        if (matching_[i] != unmatched || next == gap.new_end) continue;
        if (same_shape(old_[i], new_[next], only_change)) pair(i, next);
        ++next;
      }
    }
  }

  const Json& old_;
  const Json& new_;
  Matching matching_;
  std::vector<bool> taken_;
};

}  // namespace

Matching match_elements(const Json& old_array, const Json& new_array) { return Matcher(old_array, new_array).match(); }

}  // namespace aunar::detail
