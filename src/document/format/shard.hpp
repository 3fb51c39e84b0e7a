#pragma once

#include <aunar/document/document.hpp>

#include <vector>

#include "document/facts/facts.hpp"
#include "document/read/pointer.hpp"

// A large state is stored as shards. Each has the facts of a stretch of locations, in the order of a walk, and is
// encoded as a state is. Its context only serves to spell its facts' dots, so a shard must never be merged or sent.

namespace aunar::detail {

/// The steps from the root to a location. Trails sort as a walk meets them. They end at a long step, which is cut
/// short, so several locations can have one trail. Those are always in one shard.
using Trail = std::vector<Step>;

/// A shard ends before the location that would take it past about this size, once expanded.
inline constexpr std::uint64_t full_shard_bytes = 256 << 10;

/// What tells, without the bytes of a shard, whether a read or a change concerns it.
struct ShardBounds {
  /// Its first and last locations that have facts.
  Trail first;
  Trail last;
  /// A few ranges that cover the dots of its facts.
  Ranges dots;

  [[nodiscard]] static ShardBounds of(const Facts& facts);
  bool operator==(const ShardBounds&) const = default;

  /// Whether it may hold anything of the part for `path`: see part.hpp.
  [[nodiscard]] bool meets(const Pointer& path) const;
};

struct Shard {
  ShardBounds bounds;
  Bytes bytes;
};

/// Takes the walk of a state as `Encoder` does, and lays only one shard flat at a time.
class ShardCutter {
 public:
  ShardCutter(const Context& context, std::span<const Trail> barriers)
      : context_(context.begin(), context.end()), barriers_(barriers) {}

  /// Locations are named by how many steps lead to them.
  std::uint32_t add_location(std::uint32_t parent, const Step& step);
  void add_point(std::uint32_t /*location*/, const Fact& fact) {
    held_bytes_ += fact.payload.view().size() + 1;
    held_.add_point(0, fact);
  }
  template <class Span>
  void add_span(std::uint32_t /*location*/, Span&& items) {
    constexpr std::size_t usual_span_bytes = 5;
    held_bytes_ += items.text.size() + usual_span_bytes;
    held_.add_span(0, std::forward<Span>(items));
  }
  [[nodiscard]] std::vector<Shard> finish();

 private:
  void end_location();
  void end_shard();

  Ranges context_;
  std::span<const Trail> barriers_;
  /// The present location, and its facts. Which shard it goes to depends on their size.
  std::vector<Step> steps_;
  Facts held_;
  std::uint64_t held_bytes_ = 0;
  /// The present shard, and its locations for as many of `steps_` as it has.
  Facts facts_;
  std::vector<std::uint32_t> placed_;
  std::uint64_t bytes_ = 0;
  std::vector<Shard> shards_;
};

/// A document's shards, in order. None reaches across one of the `barriers`, which are in order too.
[[nodiscard]] std::vector<Shard> cut_into_shards(const Document& document, std::span<const Trail> barriers = {});
/// What any of a state's shards hold, given in order, with that state's version. With a path, it is a part.
[[nodiscard]] Document load_shards(std::span<const Bytes> shards, const Version& version, std::string_view path,
                                   const Limits& limits);
/// Visits each location at which a delta has a fact, and returns the dots that it removes.
[[nodiscard]] Ranges survey(const Delta& delta, FunctionRef<void(const Trail&)> visit);

}  // namespace aunar::detail
