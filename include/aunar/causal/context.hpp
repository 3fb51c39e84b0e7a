#pragma once

#include <aunar/causal/dot.hpp>
#include <aunar/codec/bytes.hpp>
#include <aunar/function_ref.hpp>
#include <aunar/limits.hpp>

#include <array>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace aunar {

namespace detail {
class Insertion;
}

/// A causal context: every dot that a replica has seen, as ranges with gaps allowed. It is a lattice under union.
/// Costs are in ranges, whatever their lengths: n here, and m in the argument.
class Context {
  /// Neighbouring ranges lie side by side, so that a search waits for memory only once or twice. No page is empty.
  struct Page {
    /// The first dot of its first range.
    Dot from;
    std::vector<DotRange> ranges;
  };

  /// It is good until the context changes.
  class Iterator {
   public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = DotRange;
    using difference_type = std::ptrdiff_t;
    using pointer = const DotRange*;
    using reference = const DotRange&;

    Iterator() = default;
    const DotRange& operator*() const noexcept { return page_->ranges[index_]; }
    const DotRange* operator->() const noexcept { return &**this; }
    Iterator& operator++() noexcept { return *this = ++index_ < page_->ranges.size() ? *this : Iterator(page_ + 1, 0); }
    Iterator& operator--() noexcept {
      index_ = (index_ > 0 ? index_ : (--page_)->ranges.size()) - 1;
      return *this;
    }
    Iterator operator++(int) noexcept { return std::exchange(*this, ++Iterator(*this)); }
    Iterator operator--(int) noexcept { return std::exchange(*this, --Iterator(*this)); }
    bool operator==(const Iterator&) const = default;

   private:
    friend class Context;
    Iterator(const Page* page, std::size_t index) noexcept : page_(page), index_(index) {}

    const Page* page_ = nullptr;
    std::size_t index_ = 0;
  };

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
  [[nodiscard]] Iterator begin() const noexcept { return {pages_.data(), 0}; }
  [[nodiscard]] Iterator end() const noexcept { return {pages_.data() + pages_.size(), 0}; }
  [[nodiscard]] bool empty() const noexcept { return pages_.empty(); }
  bool operator==(const Context& other) const;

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
  void find_tips(Writer writer) noexcept;
  [[nodiscard]] std::size_t page_for(Dot dot) const noexcept;
  /// The first range that starts after `dot`. The second is quicker, given the one for a lesser dot nearby.
  [[nodiscard]] Iterator first_after(Dot dot) const noexcept;
  [[nodiscard]] Iterator first_after(Dot dot, Iterator after) const noexcept;
  [[nodiscard]] Iterator first_touching(DotRange range, Iterator after) const noexcept;
  void each_missing(DotRange range, Iterator after, FunctionRef<void(DotRange)> visit) const;
  /// No range here starts after this one. It is for a context that is being built.
  void append(DotRange range);
  /// Once the first has returned, the second cannot fail for these ranges, if it is given the last of them first.
  void make_room(std::span<const DotRange> ranges);
  void add(DotRange range) noexcept;
  void widen(Iterator touching, DotRange range) noexcept;

  std::vector<Page> pages_;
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
  bool extends_tips_ = true;
  /// All that the context will hold, if so many ranges come that it is built anew.
  std::vector<Context::Page> rebuilt_;
};

}  // namespace detail

}  // namespace aunar
