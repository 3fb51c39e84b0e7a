#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sequence/items.hpp"

namespace aunar::detail {

/// A B-tree with counts that keeps leaves in an order, and does not own them. Every call is O(log n).
///
/// The leaves are the nodes of another tree, read in order, and carry its shape as brackets: each says how many
/// subtrees start and end at it. The least depth within each branch then finds where any subtree starts or ends,
/// with no walk of that tree, however deep it is (the range min-max tree of Navarro and Sadakane).
class OrderTree {
  struct Branch;

 public:
  struct Entry {
    Branch* up = nullptr;
    Extent extent;
    std::int32_t net_depth = 0;    // Brackets opened, less those closed.
    std::int32_t least_depth = 0;  // The least that `net_depth` has been after any leaf.
  };
  struct Leaf : Entry {
    std::int32_t opens = 1;
    std::int32_t closes = 1;
  };
  /// One end of a subtree: its leaf, and how many of the brackets there belong to the subtree or to its ancestors.
  struct Bound {
    Leaf* leaf;
    std::int32_t brackets;
  };
  /// Where a subtree goes: after a leaf, or first. It takes over some of its ancestors' brackets from a leaf beside it.
  struct Gap {
    Leaf* after = nullptr;
    Leaf* lender = nullptr;
    std::int32_t opens = 0;
    std::int32_t closes = 0;
  };
  struct Found {
    Leaf* leaf;
    Extent before;
  };

  OrderTree() = default;
  OrderTree(const OrderTree&) = delete;
  OrderTree& operator=(const OrderTree&) = delete;
  ~OrderTree() { clear(); }

  [[nodiscard]] Extent extent() const noexcept { return root_ != nullptr ? root_->extent : Extent{}; }
  /// These give null past either end.
  [[nodiscard]] Leaf* first() const noexcept { return root_ != nullptr ? edge(*root_, Side::left) : nullptr; }
  [[nodiscard]] Leaf* last() const noexcept { return root_ != nullptr ? edge(*root_, Side::right) : nullptr; }
  [[nodiscard]] static Leaf* next(const Leaf& leaf) noexcept { return neighbour(leaf, Side::right); }
  [[nodiscard]] static Leaf* previous(const Leaf& leaf) noexcept { return neighbour(leaf, Side::left); }
  /// The leaf that holds `offset`, which is less than the whole extent.
  [[nodiscard]] Found find(std::uint64_t offset, Measure measure) const noexcept;
  [[nodiscard]] static Extent extent_before(const Leaf& leaf) noexcept;
  [[nodiscard]] static bool precedes(const Leaf& left, const Leaf& right) noexcept;
  [[nodiscard]] Bound subtree_start(Leaf& leaf) const noexcept;
  [[nodiscard]] static Bound subtree_end(Leaf& leaf) noexcept;

  /// Puts `leaf` in a gap. The order is as it was if this throws.
  void insert(Leaf& leaf, const Gap& gap);
  void erase(Leaf& leaf) noexcept;
  /// Likewise for the leaves from `from` to `to`, however many they are. `after` is not before `to` among them.
  void move(Leaf& from, Leaf& to, Leaf* after);
  void clear() noexcept;
  /// Fills an empty tree with one leaf or more, in O(n).
  void assign(std::vector<Entry*> leaves);

  /// Sums wrap, so a change may be negative.
  static void grow_by(Entry& entry, const Extent& change) noexcept {
    for (Entry* at = &entry; at != nullptr; at = at->up) at->extent += change;
  }
  static void add_brackets(Leaf& leaf, std::int32_t opens, std::int32_t closes) noexcept;

 private:
  static constexpr std::size_t capacity = 16;
  static constexpr std::size_t least_fill = capacity / 4;

  struct Branch : Entry {
    std::uint32_t count = 0;
    std::uint32_t height = 1;
    // One to spare, for the moment between a child's cut and this branch's.
    std::array<Entry*, capacity + 1> children{};

    [[nodiscard]] std::size_t index_of(const Entry& child) const noexcept;
    [[nodiscard]] Branch& branch(std::size_t index) const noexcept { return static_cast<Branch&>(*children[index]); }
    void put(std::size_t index, Entry& child) noexcept;
    Entry& take(std::size_t index) noexcept;
    void give_tail(std::size_t from, Branch& right) noexcept;
    void sum() noexcept;
  };

  static Leaf* edge(Entry& entry, std::uint32_t height, Side side) noexcept;
  static Leaf* edge(Branch& branch, Side side) noexcept { return edge(branch, branch.height, side); }
  static Leaf* neighbour(const Leaf& leaf, Side side) noexcept;
  static void count_brackets(Leaf& leaf, std::int32_t opens, std::int32_t closes) noexcept;
  static void sum_upwards(Branch* branch) noexcept;
  static void destroy(Branch* branch) noexcept;
  void grow();
  void make_room(Branch& branch);
  void cut_after(Leaf* leaf);
  [[nodiscard]] std::size_t root_index_after(const Leaf* leaf) const noexcept;
  void mend(Branch* branch) noexcept;

  Branch* root_ = nullptr;
};

}  // namespace aunar::detail
