#pragma once

// A document's snapshot as bytes, and the making of the next. None of this needs a transaction.

#include <aunar/document/document.hpp>

#include <limits>
#include <optional>
#include <vector>

#include "document/format/shard.hpp"

namespace aunar::detail {

/// No limit applies to a store's own data.
inline constexpr Limits own_data{.max_input_bytes = std::numeric_limits<std::size_t>::max()};

/// Even the smallest document waits for this much log before it gets a snapshot, and keeps this much for peers.
inline constexpr std::uint64_t least_log_bytes = 16 << 10;
/// A snapshot is due once the deltas after it weigh this share of what it would rewrite, uncompressed. Then writing
/// snapshots costs a constant for each byte of change, and replaying deltas costs less than loading what they change.
inline constexpr std::uint64_t state_bytes_per_log_byte = 8;
/// A state of this size, once expanded, is kept in shards. It is large, since release 1.0 then cannot open the file.
inline constexpr std::uint64_t least_sharded_bytes = 4 << 20;

struct ListedShard {
  ShardBounds bounds;
  /// It also names the shard in the file, so one that comes out the same is not written again.
  std::uint64_t checksum = 0;
  std::uint64_t size = 0;
  std::uint64_t expanded_size = 0;
};

/// A snapshot's shards, in order.
struct Directory {
  std::vector<ListedShard> shards;

  [[nodiscard]] Bytes encode() const;
  [[nodiscard]] static Directory decode(ByteView bytes);
  /// For each shard, whether these deltas may change it, or add facts beside it that it has room for.
  [[nodiscard]] std::vector<bool> changed_by(std::span<const Bytes> deltas) const;
};

/// A document as the file holds it. Copying this out is quick.
struct EncodedDocument {
  /// Empty if there is no snapshot.
  Bytes snapshot_version;
  /// A snapshot is either one state, or a directory and its shards. Only some of those may be here.
  Bytes snapshot;
  Bytes directory;
  std::vector<Bytes> shards;
  /// Those after the snapshot.
  std::vector<Bytes> deltas;

  /// With a path, only what a read or an edit there needs: see document/format/part.hpp.
  [[nodiscard]] Document load(std::string_view path = {}) const;
  /// It needs only `snapshot_version` and `deltas`.
  [[nodiscard]] Version version() const;
};

/// What becomes of a document whose log has no room left.
struct NextSnapshot {
  /// It has only the shards that are new. There is none if it is not worth writing yet.
  std::optional<EncodedDocument> encoded;
  /// For `Head::room`.
  std::uint64_t room = 0;
};

/// All that the next snapshot needs of the file.
struct SnapshotPlan {
  /// If the snapshot is put off, how much more log it waits for.
  std::uint64_t wait = 0;
  /// What is to be rewritten, with the deltas since. Without it, all is taken from a document in memory.
  std::optional<EncodedDocument> stale;
  /// The shards that stay as they are.
  std::vector<ListedShard> kept;
  /// The state is likely to need shards.
  bool is_large = false;
  /// The state, if it is encoded already.
  Bytes state;

  /// `whole` is the document, if the plan was made for one in memory.
  [[nodiscard]] NextSnapshot carry_out(const Document* whole) &&;
};

}  // namespace aunar::detail
