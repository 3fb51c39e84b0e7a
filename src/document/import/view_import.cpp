// An import straight from JSON text. It finds its way through maps, and passes over what is equal. What is new is
// written from the text, and only what differs becomes a `Json`, for the rules in the other files.

#include <algorithm>

#include "document/edit/write.hpp"
#include "document/import/importer.hpp"

namespace aunar::detail {
namespace {

/// True only if the slot has nothing but values, maps and lists, and reads as `json`.
bool reads_as(const Node& slot, const JsonView& json, Syntax syntax) {
  if (!json.is_structured()) {
    const Fact* const value = sole_value(slot);
    return value != nullptr && value->payload == json.scalar();
  }
  const Occupants occupants = occupants_at(slot);
  if (occupants.size() != 1 || !is_map_or_list(occupants[0]) || occupants[0].is(Tag::map) != json.is_object()) {
    return false;
  }
  return std::ranges::equal(slots_of(occupants[0]), JsonView::Entries(json), [&](const Node* inner, auto& entry) {
    return (json.is_array() || spell_key(key_of(*inner), syntax) == entry.key()) &&
           reads_as(*inner, entry.value, syntax);
  });
}

}  // namespace

void Importer::run(Node& slot, const JsonView& json) {
  if (slot.parent() != nullptr || slot.shows() || !json.is_object() || !JsonView::Entries(json).empty()) {
    make_equal(slot, json);
  }
}

void Importer::make_equal(Node& slot, const JsonView& json) {
  if (!slot.shows()) {
    editor_.vacate(slot);
    return write(editor_, slot, json, syntax_);
  }
  if (json.is_object()) {
    const Occupants occupants = occupants_at(slot);
    if (occupants.size() == 1 && occupants[0].is(Tag::map) && is_map_or_list(occupants[0])) {
      if (const JsonView::Entries members(json); !may_spell_a_kind(members, syntax_)) return edit_map(slot, members);
    }
  } else if (reads_as(slot, json, syntax_)) {
    return;
  }
  Json tree = json.json();
  make_equal(slot, tree);
}

void Importer::edit_map(Node& slot, const JsonView::Entries& members) {
  erase_other_keys(slot, [&](const std::string& key) { return members.has_key(key); });
  for (const JsonView::Entry& member : members) {
    const Step step = key_step(member.key(), syntax_);
    // A key that is only looked up leaves a sorted map as it is.
    Node* const found = slot.find(step);
    make_equal(found != nullptr ? *found : editor_.make_key(slot, step), member.value);
  }
}

}  // namespace aunar::detail
