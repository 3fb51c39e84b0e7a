#pragma once

#include <cstddef>

namespace aunar::detail {

/// The memory of one state's nodes. It comes in slabs, so that a node takes no more than its size and lies beside those
/// that were made with it. Room that is given back serves later nodes, and is freed with the pool.
class NodePool {
 public:
  NodePool() noexcept = default;
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;
  ~NodePool();

  /// Room for one `Node`.
  [[nodiscard]] void* take();
  void give_back(void* room) noexcept;

 private:
  /// The start of a slab, or of room that was given back.
  struct Link {
    Link* next;
  };

  void add_slab();

  Link* slabs_ = nullptr;
  Link* given_back_ = nullptr;
  /// What the newest slab has left.
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace aunar::detail
