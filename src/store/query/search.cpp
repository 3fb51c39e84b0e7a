#include "store/query/search.hpp"

#include "document/read/pointer.hpp"

namespace aunar::detail {
namespace {

constexpr std::size_t names_at_once = 256;
// A result needs a temporary file only past this size.
constexpr std::uint64_t unspooled_result_bytes = 4 << 20;

}  // namespace

Search::Search(Engine& engine, const Query& query, Render render)
    : engine_(engine), query_(query), filter_(query.filter), render_(std::move(render)) {
  std::ignore = Pointer(query_.sort);
}

Bytes Search::packed(const Document& document) {
  std::string bytes;
  Json::to_cbor(document.to_json("", OnConflict::mark), bytes);
  return {as_bytes(bytes).begin(), as_bytes(bytes).end()};
}

Json Search::unpacked(ByteView bytes) { return Json::from_cbor(as_chars(bytes)); }

void Search::catch_up() {
  in_slices(engine_.session(), [&](ScanSlice& slice) { return step(slice); });
}

bool Search::step(ScanSlice& slice) {
  const std::size_t changed = doubt_what_changed();
  slice.begin();
  for (std::size_t judged = 0; has_work(); ++judged) {
    if (slice.full()) {
      if (changed > judged / 2) slice.widen();
      return false;
    }
    const auto first = doubted_.begin();
    slice.spend(judge(*first));
    doubted_.erase(first);
  }
  return true;
}

/// Returns how many documents have.
std::size_t Search::doubt_what_changed() {
  const auto changed = cursor_ ? changed_since(engine_, query_.selection, *cursor_) : std::nullopt;
  changed ? doubted_.insert(changed->begin(), changed->end()) : doubt_all();
  const bool is_first = !std::exchange(cursor_, FeedCursor::at_end_of(engine_.file()));
  if (is_first) return 0;
  return changed ? changed->size() : SIZE_MAX;
}

void Search::doubt_all() {
  const Selection& selection = query_.selection;
  for (const auto& [name, match] : matches_) doubted_.insert(name);
  listed_.reset();
  if (!selection.documents.empty()) {
    for (const std::string& name : selection.documents) {
      if (name.starts_with(selection.prefix)) doubted_.insert(name);
    }
  } else if (auto candidates = engine_.indexes().candidates(filter_, selection.prefix)) {
    doubted_.merge(*candidates);
  } else {
    listed_.emplace();
  }
}

bool Search::has_work() {
  if (query_.limit == 0) return false;
  if (listed_ && (doubted_.empty() || *doubted_.begin() > *listed_)) {
    const std::vector<Head> heads = engine_.catalogue().list(query_.selection, *listed_, names_at_once);
    for (const Head& head : heads) doubted_.insert(head.name);
    listed_ = heads.size() == names_at_once ? std::optional(heads.back().name) : std::nullopt;
  }
  if (doubted_.empty()) return false;
  // In the order of names, what comes after a full result can wait until there is room.
  const bool is_full = query_.sort.empty() && result_.size() == query_.limit;
  return !is_full || *doubted_.begin() <= (*result_.rbegin())->first;
}

std::uint64_t Search::judge(const std::string& name) {
  const Head head = engine_.catalogue().find(name);
  const auto rank = [&](const Document& document) {
    drop(name);
    if (!filter_.matches(document)) return;
    Match match{.sort_key = query_.sort.empty() ? Bytes() : sort_key(document, query_.sort, query_.descending)};
    Entry* const entry = &*matches_.emplace(name, std::move(match)).first;
    beyond_.insert(entry);
    fill_to_limit();
    if (!result_.contains(entry)) return;
    if (!spool_) spool_.emplace(unspooled_result_bytes);
    entry->second.rendered = spool_->put(render_(document));
    news_.insert(entry);
  };
  if (!holds_json(head)) {
    drop(name);
  } else if (is_live_ && engine_.is_slow_to_read(name)) {
    engine_.read(head, rank);
  } else {
    engine_.peek(head, rank);
  }
  fill_to_limit();
  return head.snapshot_size;
}

void Search::drop(const std::string& name) {
  const auto found = matches_.find(name);
  if (found == matches_.end()) return;
  if (result_.erase(&*found) > 0) gone_.insert(name);
  beyond_.erase(&*found);
  news_.erase(&*found);
  matches_.erase(found);
}

/// A match that comes within the limit is judged again, for its value.
void Search::fill_to_limit() {
  while (!beyond_.empty() && (result_.size() < query_.limit || ByRank()(*beyond_.begin(), *result_.rbegin()))) {
    const std::string& promoted = (*beyond_.begin())->first;
    doubted_.insert(promoted);
    gone_.erase(promoted);
    result_.insert(beyond_.extract(beyond_.begin()));
    if (result_.size() <= query_.limit) continue;
    Entry* const last = *result_.rbegin();
    gone_.insert(last->first);
    news_.erase(last);
    beyond_.insert(result_.extract(last));
  }
}

void Search::take_news(FunctionRef<void(const std::string&, const Bytes&, Bytes)> visit) {
  is_live_ = true;
  while (!news_.empty()) {
    const auto& [name, match] = **news_.begin();
    visit(name, match.sort_key, spool_.value().take(match.rendered));
    news_.erase(news_.begin());
  }
  spool_.reset();
}

}  // namespace aunar::detail
