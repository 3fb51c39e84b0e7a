#include "files/track/origin.hpp"

#include "document/import/pairing.hpp"
#include "document/json/spelling.hpp"
#include "files/text/trivia.hpp"

namespace aunar::detail {
namespace {

bool same_value(const Json& left, const Json& right) { return identical(left, right, Numbers::by_value); }

/// Counts the changes from an older value to a newer that a saved one has, less those that it lacks.
class Vote {
 public:
  explicit Vote(std::span<const std::string> record_keys) : record_keys_(record_keys) {}

  [[nodiscard]] std::ptrdiff_t on(const Json& older, const Json& newer, const Json& saved) const {
    if (same_value(older, newer)) return 0;
    if (older.is_structured() && older.type() == newer.type() && older.type() == saved.type())
      return older.is_object() ? on_members(older, newer, saved) : on_elements(older, newer, saved);
    return count(same_value(saved, newer)) - count(same_value(saved, older));
  }

 private:
  static std::ptrdiff_t count(bool fact) { return fact ? 1 : 0; }
  static std::ptrdiff_t for_or_against(bool has_change) { return has_change ? 1 : -1; }

  [[nodiscard]] std::ptrdiff_t on_members(const Json& older, const Json& newer, const Json& saved) const {
    std::ptrdiff_t votes = 0;
    for (const auto& [key, value] : newer.get_ref<const Json::object_t&>()) {
      if (!older.contains(key)) {
        votes += for_or_against(saved.contains(key));
      } else if (saved.contains(key)) {
        votes += on(older[key], value, saved[key]);
      }
    }
    for (const auto& [key, value] : older.get_ref<const Json::object_t&>()) {
      if (!newer.contains(key)) votes += for_or_against(!saved.contains(key));
    }
    return votes;
  }

  /// Whether the saved array has this very element. One that only took its spot may be another.
  static bool has_element(const Json& array, std::size_t index, const Pairing& to_saved, const Json& saved) {
    const std::size_t other = to_saved.to_new[index];
    if (other == unmatched) return false;
    if (const auto identity = to_saved.identity.of(array[index])) return identity == to_saved.identity.of(saved[other]);
    return to_saved.old_hashes[index] == to_saved.new_hashes[other] || to_saved.resembles[index] == other;
  }

  static bool has_moves(const Pairing& pairing) { return keep_in_order(pairing.to_new) != pairing.to_new; }

  [[nodiscard]] std::ptrdiff_t on_elements(const Json& older, const Json& newer, const Json& saved) const {
    const Pairing change = pair_elements(older, newer, record_keys_);
    const Pairing from_older = pair_elements(older, saved, record_keys_);
    const Pairing from_newer = pair_elements(newer, saved, record_keys_);
    std::ptrdiff_t votes = has_moves(change) ? count(has_moves(from_older)) - count(has_moves(from_newer)) : 0;
    const Matching to_older = inverse_of(change.to_new, newer.size());
    for (std::size_t i = 0; i < newer.size(); ++i) {
      if (to_older[i] == unmatched) votes += for_or_against(has_element(newer, i, from_newer, saved));
    }
    for (std::size_t i = 0; i < older.size(); ++i) {
      const std::size_t next = change.to_new[i];
      if (next == unmatched) {
        votes += for_or_against(!has_element(older, i, from_older, saved));
        continue;
      }
      const bool goes_by_older = has_element(older, i, from_older, saved) || from_newer.to_new[next] == unmatched;
      const std::size_t other = goes_by_older ? from_older.to_new[i] : from_newer.to_new[next];
      if (other != unmatched) votes += on(older[i], newer[next], saved[other]);
    }
    return votes;
  }

  std::span<const std::string> record_keys_;
};

Json value_of(const Sighting& sighting) { return JsonText(sighting.text).root().json(); }

}  // namespace

Origin find_origin(std::span<const Sighting> recent, const JsonText& file, std::span<const std::string> record_keys) {
  const std::size_t newest = recent.size() - 1;
  if (newest == 0) return {newest};
  const Json saved = file.root().json();
  std::size_t origin = newest;
  Json origin_value = value_of(recent[newest]);
  for (std::size_t i = newest; i-- > 0;) {
    Json older = value_of(recent[i]);
    if (Vote(record_keys).on(older, origin_value, saved) >= 0) continue;
    origin = i;
    origin_value = std::move(older);
  }
  const bool reverts = origin != newest && same_value(origin_value, saved) &&
                       comments_in(recent[origin].text) == comments_in(file.text());
  return {reverts ? newest : origin, reverts};
}

}  // namespace aunar::detail
