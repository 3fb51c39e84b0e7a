#include "store/file/snapshot.hpp"

#include <aunar/codec/envelope.hpp>

#include <algorithm>

#include "document/format/part.hpp"
#include "store/file/checksum.hpp"

namespace aunar::detail {
namespace {

// After this much log it is time to look at what a sharded snapshot would rewrite. A command replays it all.
constexpr std::uint64_t sharded_log_bytes = 128 << 10;

void write_trail(ByteWriter& out, const Trail& trail) {
  out.varint(trail.size());
  for (const Step& step : trail) out.string(step.view());
}

Trail read_trail(ByteReader& in) {
  Trail trail(in.count());
  for (Step& step : trail) step = Step(in.string());
  return trail;
}

const Trail& first_trail(const ListedShard& shard) noexcept { return shard.bounds.first; }

/// Whether they share a dot. It costs a logarithm of `many`.
bool share_a_dot(const Ranges& few, const Ranges& many) {
  return std::ranges::any_of(few, [&](const DotRange& range) {
    const auto next = std::ranges::lower_bound(many, range.first, {}, &DotRange::last);
    return next != many.end() && next->first < range.end();
  });
}

NextSnapshot as_one_state(Bytes state, const Version& version) {
  const std::uint64_t room = std::max(least_log_bytes, claimed_size(state) / state_bytes_per_log_byte);
  return {EncodedDocument{.snapshot_version = version.encode(), .snapshot = std::move(state)}, room};
}

/// `document` has all the facts but those of the shards that are `kept`.
NextSnapshot as_shards(const Document& document, std::vector<ListedShard> kept) {
  std::vector<Trail> barriers;
  std::ranges::transform(kept, std::back_inserter(barriers), first_trail);
  Directory directory{std::move(kept)};
  EncodedDocument encoded{.snapshot_version = document.version().encode()};
  std::uint64_t expanded = 0;
  for (auto& [bounds, bytes] : cut_into_shards(document, barriers)) {
    directory.shards.push_back({std::move(bounds), checksum(bytes), bytes.size(), claimed_size(bytes)});
    expanded += claimed_size(bytes);
    encoded.shards.push_back(std::move(bytes));
  }
  if (barriers.empty() && expanded < least_sharded_bytes / 2) return as_one_state(document.save(), document.version());
  std::ranges::sort(directory.shards, {}, first_trail);
  encoded.directory = directory.encode();
  return {std::move(encoded), sharded_log_bytes};
}

}  // namespace

Bytes Directory::encode() const {
  ByteWriter out;
  out.varint(shards.size());
  for (const ListedShard& shard : shards) {
    out.fixed64(shard.checksum);
    out.varint(shard.size);
    out.varint(shard.expanded_size);
    write_trail(out, shard.bounds.first);
    write_trail(out, shard.bounds.last);
    write_ranges(out, shard.bounds.dots);
  }
  return std::move(out).take();
}

Directory Directory::decode(ByteView bytes) {
  ByteReader in(bytes);
  Directory directory;
  for (std::size_t left = in.count(); left > 0; --left) {
    ListedShard& shard = directory.shards.emplace_back();
    shard.checksum = in.fixed64();
    shard.size = in.varint();
    shard.expanded_size = in.varint();
    shard.bounds.first = read_trail(in);
    shard.bounds.last = read_trail(in);
    read_ranges(in, shard.bounds.dots);
  }
  in.expect_done();
  return directory;
}

std::vector<bool> Directory::changed_by(std::span<const Bytes> deltas) const {
  std::vector<bool> changed(shards.size());
  const auto has_room = [&](std::size_t index) { return shards[index].expanded_size < full_shard_bytes; };
  const auto note = [&](const Trail& trail) {
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(shards, trail, {}, first_trail) - shards.begin());
    if (next > 0 && (trail <= shards[next - 1].bounds.last || has_room(next - 1))) {
      changed[next - 1] = true;
    } else if (next < shards.size() && has_room(next)) {
      changed[next] = true;
    }
  };
  Ranges removed;
  for (const Bytes& delta : deltas) {
    const Ranges dots = survey(Delta::decode(delta, own_data), note);
    removed.insert(removed.end(), dots.begin(), dots.end());
  }
  normalize(removed);
  for (std::size_t i = 0; i < shards.size(); ++i)
    changed[i] = changed[i] || share_a_dot(shards[i].bounds.dots, removed);
  return changed;
}

Document EncodedDocument::load(std::string_view path) const {
  Document document = [&] {
    if (!directory.empty()) return load_shards(shards, Version::decode(snapshot_version, own_data), path, own_data);
    if (snapshot.empty()) return Document();
    return path.empty() ? Document::load(snapshot, own_data) : load_part(snapshot, path, own_data);
  }();
  for (const Bytes& delta : deltas) document.merge(Delta::decode(delta, own_data));
  return document;
}

Version EncodedDocument::version() const {
  Version version = snapshot_version.empty() ? Version() : Version::decode(snapshot_version, own_data);
  for (const Bytes& delta : deltas) version.join(Delta::decode(delta, own_data).version());
  return version;
}

NextSnapshot SnapshotPlan::carry_out(const Document* whole) && {
  if (wait > 0) return {.room = wait};
  std::optional<Document> loaded;
  const Document& document = stale ? loaded.emplace(stale->load()) : *whole;
  stale.reset();
  if (!is_large) {
    if (state.empty()) state = document.save();
    if (claimed_size(state) < least_sharded_bytes) return as_one_state(std::move(state), document.version());
  }
  return as_shards(document, std::move(kept));
}

}  // namespace aunar::detail
