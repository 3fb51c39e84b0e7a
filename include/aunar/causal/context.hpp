#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/codec/bytes.hpp>
#include <aunar/function_ref.hpp>
#include <aunar/limits.hpp>

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

namespace aunar {

namespace detail {
class Insertion;
}

/// A causal context: every dot that a replica has seen, as ranges with gaps allowed. It is a lattice under union.
/// Costs are in ranges, whatever their lengths: n here, and m in the argument.
class Context {
  struct ByFirst {
    using is_transparent = void;
    bool operator()(const DotRange& a, const DotRange& b) const noexcept { return a.first < b.first; }
    bool operator()(Dot a, const DotRange& b) const noexcept { return a < b.first; }
    bool operator()(const DotRange& a, Dot b) const noexcept { return a.first < b; }
  };
  using Ranges = std::set<DotRange, ByFirst>;

 public:
  static constexpr std::string_view type_name = "context";

  /// O(log n).
  [[nodiscard]] bool contains(Dot dot) const noexcept { return contains(DotRange{dot}); }
  [[nodiscard]] bool contains(DotRange range) const noexcept;
  /// Whether every dot of `other` is here. O(m log n).
  [[nodiscard]] bool covers(const Context& other) const noexcept;
  /// The dot after the writer's greatest one below `below`, or its first. O(log n).
  [[nodiscard]] Dot next(Writer writer, std::uint64_t below = counter_limit) const noexcept;
  /// Visits, in order, the parts of `range` that are not here. O(log n), and O(1) for each part.
  void each_missing(DotRange range, FunctionRef<void(DotRange)> visit) const;
  /// The dots here that `other` lacks. O(n log m), and O(1) for each range of the result.
  [[nodiscard]] Context difference(const Context& other) const;
  /// The writers that have a dot here, in order. O(n).
  [[nodiscard]] std::vector<Writer> writers() const;

  /// These add all or, if memory runs out, nothing. O(m log n).
  void insert(Dot dot) { insert(DotRange{dot}); }
  void insert(DotRange range);
  void join(const Context& other);
  /// `ranges` are in order and apart. `last_step` is called when nothing else can fail. If it throws, nothing is added.
  void insert(std::span<const DotRange> ranges, FunctionRef<void()> last_step = {});

  /// The maximal ranges, in order.
  [[nodiscard]] auto begin() const noexcept { return ranges_.begin(); }
  [[nodiscard]] auto end() const noexcept { return ranges_.end(); }
  [[nodiscard]] bool empty() const noexcept { return ranges_.empty(); }
  bool operator==(const Context& other) const { return ranges_ == other.ranges_; }

  /// As a part of a larger encoding.
  void write(ByteWriter& out) const;
  [[nodiscard]] static Context read(ByteReader& in);
  /// On its own, with a checksum. `decode` throws `Error` on bytes that `encode` did not write.
  [[nodiscard]] Bytes encode() const;
  [[nodiscard]] static Context decode(ByteView bytes, const Limits& limits = {});

 private:
  friend class detail::Insertion;

  /// For each lane, the range that grew last, if it ends its writer's dots there. A writer's next dots go on from it,
  /// with no search. These are forgotten on any copy or move.
  struct Tips : std::array<const DotRange*, counter_limit / detail::lane_size> {
    Tips() noexcept : array{} {}
    Tips(const Tips& /*other*/) noexcept : Tips() {}
    Tips(Tips&& other) noexcept : Tips() { other.fill(nullptr); }
    Tips& operator=(Tips /*other*/) noexcept {  // NOLINT(performance-unnecessary-value-param): it empties a moved one.
      fill(nullptr);
      return *this;
    }
  };

  [[nodiscard]] bool extends_tip(DotRange range) const noexcept;
  void find_tips(DotRange range) noexcept;
  [[nodiscard]] Ranges::iterator first_touching(DotRange range) const noexcept;
  void widen(Ranges::iterator touching, DotRange range) noexcept;
  /// Only ranges that touch nothing need memory, which the first of these gets before the second changes anything.
  template <class Sorted>
  [[nodiscard]] Ranges untouching(const Sorted& ranges) const;
  template <class Sorted>
  void insert_all(const Sorted& ranges, Ranges& untouching) noexcept;

  Ranges ranges_;
  Tips tips_;
};

namespace detail {

/// `Context::insert` in two steps, of which only the first can fail. The context must not change between them.
class Insertion {
 public:
  /// `ranges` outlive this.
  Insertion(Context& context, std::span<const DotRange> ranges);
  void commit() noexcept;

 private:
  Context& context_;
  std::span<const DotRange> ranges_;
  /// Empty if each range goes on from a tip.
  std::optional<Context::Ranges> untouching_;
};

}  // namespace detail

}  // namespace aunar
