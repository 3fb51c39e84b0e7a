#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

namespace aunar::detail {

/// An ordered set kept in sorted pages. Each call is O(log n), as with `std::set`, but a search of a large one meets
/// few cache misses, and a copy of a small one is a single allocation. A `Key` is anything that `<` compares with `T`.
template <class T>
class PagedSet {
 public:
  /// `value` must not be here. Changes nothing if it throws.
  void insert(T value) {
    auto next = rest_.upper_bound(value);
    Page* page = &page_before(*this, next);
    if (page->size() == page_size) {
      next = split(*page, next);
      if (!(value < next->first)) page = &next->second;
    }
    page->insert(std::lower_bound(page->begin(), page->end(), value), std::move(value));
  }

  template <class Key>
  void erase(const Key& key) noexcept {
    const auto next = rest_.upper_bound(key);
    Page& page = page_before(*this, next);
    const auto found = std::lower_bound(page.begin(), page.end(), key);
    if (found == page.end() || key < *found) return;
    page.erase(found);
    if (page.empty() && &page != &first_) {
      rest_.erase(std::prev(next));
    } else if (page.capacity() > least_page && page.size() < page.capacity() / 4) {
      page.shrink_to_fit();
    }
  }

  /// Calls `visit(value)` in order, from the first value that is not below `key`, for as long as it returns true.
  template <class Key, class Visit>
  void scan(const Key& key, Visit visit) const {
    auto next = rest_.lower_bound(key);
    const Page& page = page_before(*this, next);
    if (!std::all_of(std::lower_bound(page.begin(), page.end(), key), page.end(), std::ref(visit))) return;
    while (next != rest_.end() && std::all_of(next->second.begin(), next->second.end(), std::ref(visit))) ++next;
  }

 private:
  using Page = std::vector<T>;
  using Pages = std::map<T, Page, std::less<>>;

  static constexpr std::size_t page_size = 64;
  /// A page with no more room than this is not worth shrinking.
  static constexpr std::size_t least_page = 8;

  template <class Set, class Iterator>
  static auto& page_before(Set& set, Iterator next) noexcept {
    return next == set.rest_.begin() ? set.first_ : std::prev(next)->second;
  }

  /// Moves the upper half of `page` to a new one, which goes before `next`.
  typename Pages::iterator split(Page& page, typename Pages::iterator next) {
    const auto middle = page.begin() + (page_size / 2);
    Page room;
    room.reserve(page_size);
    const auto upper = rest_.emplace_hint(next, *middle, std::move(room));
    upper->second.assign(std::make_move_iterator(middle), std::make_move_iterator(page.end()));
    page.erase(middle, page.end());
    return upper;
  }

  /// The values below every bound in `rest_`.
  Page first_;
  /// Each page, by a bound that none of its values is below.
  Pages rest_;
};

}  // namespace aunar::detail
