#include "sync/peer/feed.hpp"

#include <algorithm>
#include <cassert>

namespace aunar::detail {
namespace {

// Further behind than this, much of the log is overwritten or for others, and comparing versions is cheaper.
constexpr std::uint64_t longest_replay = 4096;
constexpr std::size_t max_shared_reads = 16;

/// What both select, or nothing if that is no document at all.
std::optional<Selection> selected_by_both(const Selection& left, const Selection& right) {
  Selection both{{}, std::max(left.prefix, right.prefix)};
  if (!both.prefix.starts_with(left.prefix) || !both.prefix.starts_with(right.prefix)) return std::nullopt;
  const std::vector<std::string>& names = left.documents.empty() ? right.documents : left.documents;
  for (const std::string& name : names) {
    if (left.contains(name) && right.contains(name)) both.documents.push_back(name);
  }
  if (both.documents.empty() && !names.empty()) return std::nullopt;
  return both;
}

}  // namespace

const std::vector<LogEntry>& PollView::entries(std::uint64_t after) {
  if (const auto found = reads_.find(after); found != reads_.end()) return found->second;
  if (reads_.size() == max_shared_reads) reads_.erase(reads_.begin());
  return reads_[after] = storage.entries(after, options.group_bytes);
}

Terms::Terms(const Selection& selection, const Grant& grant, wire::Greeting peer)
    : peer_(std::move(peer)), shared_(selected_by_both(selection, peer_.selection)) {
  if (shared_) shared_ = selected_by_both(*shared_, Selection{{}, grant.prefix});
  ByteWriter out;
  wire::write_terms(out, selection, grant);
  wire::write_terms(out, peer_.selection, peer_.grant);
  const Digest digest = Digest::of(out.view());
  key_ = {peer_.incarnation, ByteReader(digest.bytes).fixed64()};
}

Feed::Feed(std::optional<std::uint64_t> ack, const LogExtent& extent) : acked_(ack) {
  if (ack && *ack <= extent.end && extent.end - *ack <= longest_replay) {
    phase_ = Phase::streaming;
    cursor_ = *ack;
  }
}

void Feed::take(wire::Versions versions) {
  if (phase_ != Phase::asking) throw Error(ErrorCode::damaged, "versions came that nothing asked for");
  phase_ = Phase::catching_up;
  if (versions.summary) {
    theirs_ = std::move(*versions.summary);
  } else {
    ours_ = {};
  }
}

void Feed::take(const wire::Ack& ack) {
  if (ack.fences <= fences_acked_ || ack.fences - fences_acked_ > fences_.size()) {
    throw Error(ErrorCode::damaged, "an ack came for a fence that does not await one");
  }
  for (; fences_acked_ < ack.fences; ++fences_acked_) {
    acked_ = fences_.front();
    fences_.pop_front();
  }
}

void Feed::pump(PollView& view, const Terms& terms, OutStream& out, bool hurry, bool stored_here) {
  wake_at_.reset();
  if (phase_ == Phase::catching_up) catch_up(view, terms, out);
  if (phase_ == Phase::streaming) stream(view, terms, out, hurry);
  if (phase_ == Phase::must_ask && out.has_room()) {
    ask(view, terms, out, stored_here);
    if (phase_ == Phase::streaming) stream(view, terms, out, hurry);
  }
  following_ = phase_ == Phase::streaming && cursor_ == view.extent.end;
  if (stored_there()) acked_ = cursor_;  // What came after the last fence was not for this peer.
}

void Feed::ask(PollView& view, const Terms& terms, OutStream& out, bool stored_here) {
  group_.clear();
  group_bytes_ = 0;
  fence_owed_ = true;
  // A lattice with no version can only tell that states differ, so a reader first takes all that the peer has.
  if (!terms.peer().grant.write && !stored_here) return;
  refused_.clear();
  cursor_ = view.extent.end;
  ours_ = terms.summary(view.storage);
  phase_ = ours_.versions.empty() ? Phase::streaming : Phase::asking;
  if (phase_ == Phase::asking) out.queue(wire::Ask{wire::digest_of(ours_)});
}

void Feed::catch_up(PollView& view, const Terms& terms, OutStream& out) {
  while (!ours_.versions.empty() && out.has_room()) {
    auto document = ours_.versions.extract(ours_.versions.begin());
    const Bytes& known = theirs_.versions[document.key()];
    if (known == document.mapped()) continue;
    auto lacking = terms.peer_knows(document.key()) ? view.storage.difference(document.key(), known) : Bytes();
    if (!lacking) continue;
    if (terms.peer_accepts(document.key())) {
      out.queue(wire::Change{std::move(document.key()), std::move(*lacking)});
    } else {
      refused_.insert(std::move(document.key()));
    }
  }
  if (!ours_.versions.empty()) return;
  theirs_ = {};
  phase_ = Phase::streaming;
}

void Feed::gather(PollView& view, const Terms& terms) {
  if (cursor_ < view.extent.start) phase_ = Phase::must_ask;
  while (phase_ == Phase::streaming && cursor_ < view.extent.end && group_bytes_ < view.options.group_bytes) {
    const std::vector<LogEntry>& entries = view.entries(cursor_);
    cursor_ = entries.empty() ? view.extent.end : entries.back().position;
    for (const LogEntry& entry : entries) {
      assert(entry.position <= cursor_);
      if (entry.origin == terms.peer().incarnation || !terms.shares(entry.document)) continue;
      if (terms.peer_accepts(entry.document)) {
        group_[entry.document].push_back(entry.delta);
        group_bytes_ += entry.delta.size();
      } else if (!refused_.contains(entry.document)) {
        phase_ = Phase::must_ask;  // It may have had this by another way.
      }
    }
  }
}

void Feed::stream(PollView& view, const Terms& terms, OutStream& out, bool hurry) {
  while (true) {
    gather(view, terms);
    if (phase_ != Phase::streaming || (group_.empty() && !fence_owed_)) return;
    if (!out.has_room() || fences_.size() == max_unacked_fences) return;
    if (!hurry && !fence_owed_ && group_bytes_ < view.options.group_bytes && flushed_at_) {
      wake_at_ = *flushed_at_ + view.options.flush_interval;
      if (view.now < *wake_at_) return;
      wake_at_.reset();
    }
    if (!group_.empty()) flushed_at_ = view.now;
    for (auto& [document, deltas] : group_) {
      out.queue(wire::Change{document, deltas.size() == 1 ? std::move(deltas.front()) : view.storage.join(deltas)});
    }
    group_.clear();
    group_bytes_ = 0;
    fence_owed_ = cursor_ < view.extent.end;
    assert(fences_.size() < max_unacked_fences && (fences_.empty() || fences_.back() <= cursor_));
    fences_.push_back(cursor_);
    out.queue(wire::Fence{fence_owed_});
  }
}

}  // namespace aunar::detail
