#pragma once

#include <aunar/causal/search.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace aunar::detail {

/// An ordered set in a B+ tree. Each call is O(log n), as with `std::set`, but a search of a large one waits for memory
/// only a few times, and a copy of a small one is a single allocation. A `Key` is anything that `<` compares with `T`.
template <class T>
class BTreeSet {
 public:
  /// `value` must not be here. If it throws, the set holds what it did.
  void insert(T value) {
    if (root_.full()) {
      std::vector<Node> only(1);
      only.front() = std::exchange(root_, {});
      root_.children = std::move(only);
    }
    Node* node = &root_;
    while (!node->leaf()) {
      std::size_t index = node->rank(value);
      if (node->children[index].full()) {
        node->split(index);
        if (!(value < node->values[index])) ++index;
      }
      node = &node->children[index].fetched();
    }
    node->values.reserve(least_room);
    const std::size_t index = node->rank(value);
    node->values.insert(at(node->values, index), std::move(value));
  }

  template <class Key>
  void erase(const Key& key) noexcept {
    root_.erase(key);
    while (root_.children.size() == 1) root_ = Node(std::move(root_.children.front()));
  }

  /// Calls `visit(value)` in order, from the first value that is not below `key`, for as long as it returns true.
  template <class Key, class Visit>
  void scan(const Key& key, Visit visit) const {
    root_.scan(key, visit);
  }

 private:
  static constexpr std::size_t node_size = 32;
  static constexpr std::size_t least_room = 4;

  /// A leaf holds values. In any other node, `values[i]` is a bound between children `i` and `i + 1`.
  struct Node {
    std::vector<T> values;
    std::vector<Node> children;

    [[nodiscard]] bool leaf() const noexcept { return children.empty(); }
    [[nodiscard]] bool full() const noexcept { return values.size() == node_size; }

    Node& fetched() noexcept {
      prefetch(values);
      prefetch(children);
      return *this;
    }

    /// How many values are not above `key`, which is also the child that `key` belongs to.
    template <class Key>
    [[nodiscard]] std::size_t rank(const Key& key) const {
      const auto above = first_not(values.begin(), values.end(), [&](const T& value) { return !(key < value); });
      return static_cast<std::size_t>(above - values.begin());
    }

    /// Moves the upper half of a full child to a new one. It gets all the memory that it needs before anything moves.
    void split(std::size_t index) {
      constexpr std::size_t half = node_size / 2;
      values.reserve(node_size);
      children.reserve(node_size + 1);
      Node& lower = children[index];
      Node upper;
      upper.values.reserve(node_size);
      upper.children.reserve(lower.leaf() ? 0 : node_size + 1);
      T bound = lower.values[half];

      move_tail(lower.values, lower.leaf() ? half : half + 1, upper.values);
      if (!lower.leaf()) {
        lower.values.pop_back();
        move_tail(lower.children, half + 1, upper.children);
      }
      values.insert(at(values, index), std::move(bound));
      children.insert(at(children, index + 1), std::move(upper));
    }

    /// Nodes are never merged. One that empties goes, and one that thins out gives its room back.
    template <class Key>
    void erase(const Key& key) noexcept {
      if (leaf()) {
        const auto found = std::lower_bound(values.begin(), values.end(), key);
        if (found != values.end() && !(key < *found)) values.erase(found);
      } else {
        const std::size_t index = rank(key);
        Node& child = children[index].fetched();
        child.erase(key);
        if (!child.leaf() || !child.values.empty()) return;
        children.erase(at(children, index));
        if (!values.empty()) values.erase(at(values, index == 0 ? 0 : index - 1));
      }
      if (values.capacity() >= node_size / 2 && values.size() < values.capacity() / 4) {
        values.shrink_to_fit();
        children.shrink_to_fit();
      }
    }

    template <class Key, class Visit>
    bool scan(const Key& key, Visit& visit) const {
      const auto first = std::lower_bound(values.begin(), values.end(), key);
      if (leaf()) return std::all_of(first, values.end(), [&](const T& value) { return visit(value); });
      return std::all_of(children.begin() + (first - values.begin()), children.end(),
                         [&](const Node& child) { return child.scan(key, visit); });
    }
  };

  template <class Item>
  static auto at(std::vector<Item>& items, std::size_t index) noexcept {
    return items.begin() + static_cast<std::ptrdiff_t>(index);
  }
  template <class Item>
  static void move_tail(std::vector<Item>& from, std::size_t first, std::vector<Item>& to) {
    std::move(at(from, first), from.end(), std::back_inserter(to));
    from.erase(at(from, first), from.end());
  }

  Node root_;
};

}  // namespace aunar::detail
