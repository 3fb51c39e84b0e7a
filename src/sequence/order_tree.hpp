#pragma once

#include <aunar/function_ref.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sequence/items.hpp"

namespace aunar::detail {

/// A B-tree with counts that keeps leaves in an order, and does not own them. Every call is O(log n), amortized.
///
/// The leaves hold the nodes of another tree, read in order, and carry its shape as brackets. The least depth within
/// each branch then finds where any subtree starts or ends, with no walk of that tree, however deep it is (the range
/// min-max tree of Navarro and Sadakane). Few edits need that, so depths are summed only when they are asked for.
class OrderTree {
  struct Branch;

 public:
  struct Entry {
    Branch* up = nullptr;
    Extent extent;
    std::int32_t net_depth = 0;    // Brackets opened, less those closed.
    std::int32_t least_depth = 0;  // The least that `net_depth` has been after any node.
    std::uint16_t height = 0;      // A leaf's is 0.
    bool is_stale = true;          // Whether the depths are out of date. Then its ancestors' are too.
  };
  /// Sets a leaf's depths.
  using SumDepths = FunctionRef<void(Entry&)>;

  OrderTree() = default;
  OrderTree(const OrderTree&) = delete;
  OrderTree& operator=(const OrderTree&) = delete;
  ~OrderTree() { clear(); }

  [[nodiscard]] bool empty() const noexcept { return root_ == nullptr; }
  [[nodiscard]] const Extent& extent() const noexcept {
    static constexpr Extent none;
    return root_ != nullptr ? root_->extent : none;
  }
  /// These give null past either end.
  [[nodiscard]] Entry* edge(Side side) const noexcept { return root_ != nullptr ? edge(*root_, side) : nullptr; }
  [[nodiscard]] static Entry* neighbour(const Entry& leaf, Side side) noexcept;
  /// The leaf that holds `offset`, which is less than the whole extent. It becomes the offset in that leaf.
  [[nodiscard]] Entry& find(std::uint64_t& offset, Measure measure) const noexcept;
  [[nodiscard]] static Extent extent_before(const Entry& leaf) noexcept;
  [[nodiscard]] static bool precedes(const Entry& left, const Entry& right) noexcept;
  /// The nearest leaf on one side in which the depth is negative after some node, or null. `depth` is that at the edge
  /// of `leaf`, and becomes that at the near edge of the result.
  [[nodiscard]] static Entry* next_sinking(const Entry& leaf, Side side, std::int32_t& depth, SumDepths sum) noexcept;

  /// Fills an empty tree with one leaf or more, in O(n).
  void assign(std::vector<Entry*> leaves);
  /// Puts a leaf that has no extent yet after another. The order is as it was if this throws.
  void insert(Entry& leaf, Entry& after);
  /// Likewise for the leaves from `from` to `to`, however many they are. `after` is not before `to` among them.
  void move(Entry& from, Entry& to, Entry* after);
  void erase(Entry& leaf) noexcept;
  void clear() noexcept;

  /// Sums wrap, so a change may be negative.
  static void grow_by(Entry& entry, const Extent& change) noexcept {
    for (Entry* at = &entry; at != nullptr; at = at->up) at->extent += change;
  }
  /// After a change to the brackets in it.
  static void make_stale(Entry& entry) noexcept {
    entry.is_stale = true;
    for (Entry* at = entry.up; at != nullptr && !at->is_stale; at = at->up) at->is_stale = true;
  }

 private:
  static constexpr std::size_t capacity = 16;
  static constexpr std::size_t least_fill = capacity / 4;

  struct Branch : Entry {
    std::uint32_t count = 0;
    // One to spare, for the moment between a child's cut and this branch's.
    std::array<Entry*, capacity + 1> children{};

    [[nodiscard]] std::size_t index_of(const Entry& child) const noexcept;
    [[nodiscard]] Branch& branch(std::size_t index) const noexcept { return static_cast<Branch&>(*children[index]); }
    void put(std::size_t index, Entry& child) noexcept;
    Entry& take(std::size_t index) noexcept;
    void give_tail(std::size_t from, Branch& right) noexcept;
    void sum() noexcept;
  };

  static Entry* edge(Entry& entry, Side side) noexcept;
  static void freshen(Entry& entry, SumDepths sum) noexcept;
  static void destroy(Entry& entry) noexcept;
  [[nodiscard]] Branch& root() const noexcept { return static_cast<Branch&>(*root_); }
  void grow();
  void make_room(Branch& branch);
  void cut_after(Entry* leaf);
  [[nodiscard]] std::size_t root_index_after(const Entry* leaf) const noexcept;
  void mend(Branch* branch) noexcept;

  /// A lone leaf is the root.
  Entry* root_ = nullptr;
};

}  // namespace aunar::detail
