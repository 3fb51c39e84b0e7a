#include "document/state/node_pool.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <new>
#include <utility>

#include "document/state/node.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace aunar::detail {
namespace {

/// Lets the address sanitizer report the use of a node that is gone.
void mark_room([[maybe_unused]] void* room, [[maybe_unused]] bool in_use) noexcept {
#ifdef __SANITIZE_ADDRESS__
  (in_use ? __asan_unpoison_memory_region : __asan_poison_memory_region)(room, sizeof(Node));
#endif
}

}  // namespace

NodePool::~NodePool() {
  while (slabs_ != nullptr) ::operator delete(std::exchange(slabs_, slabs_->next));
}

void* NodePool::take() {
  if (given_back_ != nullptr) {
    mark_room(given_back_, true);
    return std::exchange(given_back_, given_back_->next);
  }
  if (next_ == end_) add_slab();
  return std::exchange(next_, next_ + sizeof(Node));
}

void NodePool::give_back(void* room) noexcept {
  given_back_ = new (room) Link{given_back_};
  mark_room(room, false);
}

void NodePool::add_slab() {
  // Slabs grow with the state, so that a small one wastes little. In a large one, each node is one cache line.
  constexpr std::size_t fewest_nodes = 4;
  constexpr std::size_t most_nodes = 1024;
  const std::size_t nodes = std::clamp(capacity_ / 4, fewest_nodes, most_nodes);
  const std::size_t alignment = nodes > fewest_nodes ? std::bit_floor(sizeof(Node)) : alignof(Node);
  std::size_t size = alignment + (nodes * sizeof(Node));
  slabs_ = new (::operator new(size)) Link{slabs_};
  void* first = slabs_ + 1;
  size -= sizeof(Link);
  next_ = static_cast<std::byte*>(std::align(alignment, nodes * sizeof(Node), first, size));
  end_ = next_ + (nodes * sizeof(Node));
  capacity_ += nodes;
}

}  // namespace aunar::detail
