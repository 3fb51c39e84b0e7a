#include "sync/peer/terms.hpp"

#include <algorithm>

namespace aunar::detail {
namespace {

void write_set(ByteWriter& out, const NameSet& set, const Grant& grant) {
  out.byte(set.prefix ? 1 : 0);
  if (set.prefix) out.string(*set.prefix);
  out.varint(set.names.size());
  for (const std::string& name : set.names) out.string(name);
  out.string(grant.prefix);
  out.byte(grant.write ? 1 : 0);
}

}  // namespace

void deny(std::string_view what, std::string_view document) {
  throw Error(ErrorCode::denied,
              "this connection may not " + std::string(what) + " " + wire::documents_in_words(document));
}

void widen(NameSet& set, const NameSet& more) {
  if (!set.prefix) set.prefix = more.prefix;
  while (set.prefix && more.prefix && !set.has_prefix_of(*more.prefix)) set.prefix->pop_back();
  for (const std::string& name : more.names) set.insert(name);
}

wire::Select change_between(const NameSet& before, const NameSet& after) {
  wire::Select select{after.prefix};
  for (const std::string& name : before.names) {
    if (!after.names.contains(name)) select.dropped.push_back(name);
  }
  for (const std::string& name : after.names) {
    if (!before.names.contains(name)) select.added.push_back(name);
  }
  return select;
}

Terms::Terms(NameSet own, Grant grant, wire::Greeting peer)
    : peer_(std::move(peer)),
      grant_(std::move(grant)),
      own_(std::move(own)),
      theirs_(NameSet::of(peer_.selection)),
      ever_own_(own_) {
  expect_granted(peer_.selection.prefix, peer_.selection.documents);
  for (const std::string& name : theirs_.names) their_bytes_ += name.size();
  settle();
}

void Terms::expect_granted(const std::optional<std::string>& prefix, const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (!name.starts_with(grant_.prefix)) deny("use", name);
  }
  if (prefix && !prefix->starts_with(grant_.prefix) && !grant_.prefix.starts_with(*prefix)) deny("use", *prefix + "…");
}

wire::Select Terms::select(NameSet own) {
  wire::Select message = change_between(own_, own);
  own_ = std::move(own);
  widen(ever_own_, own_);
  unsettled_ = true;
  return message;
}

void Terms::take(const wire::Select& select) {
  expect_granted(select.prefix, select.added);
  theirs_.prefix = select.prefix;
  for (const std::string& name : select.dropped) their_bytes_ -= theirs_.names.erase(name) * name.size();
  for (const std::string& name : select.added) their_bytes_ += theirs_.names.insert(name).second ? name.size() : 0;
  unsettled_ = peer_has_reselected_ = true;
  if (theirs_.names.size() > wire::max_names_in_session + wire::max_selected_names ||
      their_bytes_ > wire::max_name_bytes_in_session + (wire::max_selected_names * max_name_bytes)) {
    throw Error(ErrorCode::limit, "too many documents are selected by name");
  }
}

Selection Terms::peers_selection() const {
  std::vector<Selection> parts = peer_has_reselected_ ? theirs_.selections() : std::vector<Selection>();
  return parts.empty() ? peer_.selection : parts.front();
}

bool Terms::admits(std::string_view document) const {
  return document.starts_with(grant_.prefix) && ever_own_.contains(document) &&
         (peer_has_reselected_ || theirs_.contains(document));
}

NameSet Terms::listed(const std::string& prefix) const { return own_.within({prefix}).within({grant_.prefix}); }

void Terms::settle() {
  unsettled_ = false;
  shared_ = own_.within(theirs_).within({grant_.prefix});
  compared_.reset();
  if (std::vector<Selection> parts = shared_.selections(); !parts.empty()) compared_ = std::move(parts.front());
  // Release 1.0 hashes other bytes. Its rows must not be gone on from, since it marks nothing as sent.
  ByteWriter out;
  write_set(out, own_, grant_);
  write_set(out, theirs_, peer_.grant);
  const Digest digest = Digest::of(out.view());
  key_ = {peer_.incarnation, ByteReader(digest.bytes).fixed64()};
}

}  // namespace aunar::detail
