#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "common/shapes.hpp"

namespace aunar::bindings {

#ifdef __EMSCRIPTEN__
/// The module has one thread.
struct RegistryMutex {
  void lock() noexcept {}
  void unlock() noexcept {}
};
#else
using RegistryMutex = std::mutex;
#endif

/// A `Registry` of any type, so that its code exists once.
class AnyRegistry {
 public:
  /// `what` names an object in messages.
  explicit AnyRegistry(std::string_view what) noexcept : what_(what) {}

  /// Does nothing if it is closed already.
  void close(std::uint64_t id) noexcept {
    std::shared_ptr<void> object;  // It outlasts the lock: its destructor may wait for a thread that uses an id.
    const std::scoped_lock lock(mutex_);
    if (!is_open(id)) return;
    Entry& entry = entries_[id % most_open];
    object = std::move(entry.object);
    entry.id += most_open;
    if (entry.id < id_limit) entry.next_free = std::exchange(first_free_, id % most_open);
  }

 protected:
  [[nodiscard]] std::uint64_t add(std::shared_ptr<void> object) {
    const std::scoped_lock lock(mutex_);
    if (first_free_ == most_open) {
      if (entries_.size() == most_open) throw std::bad_alloc();
      entries_.push_back({.id = most_open + entries_.size()});
      first_free_ = entries_.size() - 1;
    }
    Entry& entry = entries_[first_free_];
    first_free_ = entry.next_free;
    entry.object = std::move(object);
    return entry.id;
  }

  [[nodiscard]] std::shared_ptr<void> find(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    if (!is_open(id)) refuse_closed(what_);
    return entries_[id % most_open].object;
  }

 private:
  /// An id is the index of its entry, plus this for each use of that entry. So many objects would take gigabytes.
  static constexpr std::size_t most_open = std::size_t{1} << 28;
  /// JavaScript's numbers are exact below it. An entry whose ids reach it is not used again.
  static constexpr std::uint64_t id_limit = std::uint64_t{1} << 53;

  struct Entry {
    std::uint64_t id;
    std::shared_ptr<void> object;
    std::size_t next_free = most_open;
  };

  [[nodiscard]] bool is_open(std::uint64_t id) const noexcept {
    const std::size_t index = id % most_open;
    return index < entries_.size() && entries_[index].id == id && entries_[index].object;
  }

  std::string_view what_;
  RegistryMutex mutex_;
  std::vector<Entry> entries_;
  std::size_t first_free_ = most_open;
};

/// Objects by ids that are never used again, so that a closed one is an error and not a dangling pointer. Each call is
/// O(1), and any thread may make it. Closing an object that a call is using takes effect when the call ends.
template <class T>
class Registry : public AnyRegistry {
 public:
  using AnyRegistry::AnyRegistry;

  [[nodiscard]] std::uint64_t add(std::shared_ptr<T> object) { return AnyRegistry::add(std::move(object)); }
  /// Throws `Error` (misuse) if it is closed.
  [[nodiscard]] std::shared_ptr<T> operator[](std::uint64_t id) { return std::static_pointer_cast<T>(find(id)); }
};

}  // namespace aunar::bindings
