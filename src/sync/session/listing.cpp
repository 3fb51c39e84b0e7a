#include "sync/session/listing.hpp"

namespace aunar::detail {

void Listing::take(const wire::List& list, const Terms& terms) {
  to_list_ = terms.listed(list.prefix).selections();
  listed_to_.clear();
}

bool Listing::answer(PollView& view, OutStream& out) {
  if (!to_list_ || !out.has_room()) return false;
  wire::Names page;
  if (!to_list_->empty())
    page.documents = view.storage.names_after(to_list_->front(), listed_to_, wire::max_selected_names);
  page.more = page.documents.size() == wire::max_selected_names;
  if (page.more) {
    listed_to_ = page.documents.back();
  } else {
    to_list_.reset();
  }
  out.queue(std::move(page));
  return to_list_.has_value();
}

void Listing::ask(const std::string& prefix, const Terms& terms, OutStream& out) {
  if (asked_) return;
  asked_ = prefix;
  if (terms.can(wire::listing)) return out.queue(wire::List{prefix});
  come_.emplace_back();
}

void Listing::take(wire::Names names) {
  if (!asked_ || (!come_.empty() && !come_.back().more)) throw Error(ErrorCode::damaged, "names came unasked");
  come_.push_back(std::move(names));
}

void Listing::deliver(PeerId peer, std::optional<std::string>& wanted, std::vector<PeerProtocol::Names>& pages) {
  for (wire::Names& page : std::exchange(come_, {})) {
    pages.push_back({peer, std::move(page.documents), page.more});
    if (!page.more && std::exchange(asked_, std::nullopt) == wanted) wanted.reset();
  }
}

}  // namespace aunar::detail
