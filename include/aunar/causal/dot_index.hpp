#pragma once

#include <aunar/causal/dot.hpp>

#include <bit>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace aunar::detail {

/// An ordered map from dots to `T`. It is what lets a join look up a delta's ranges and leave the rest of the state
/// alone. Dots that are close share a page, so an entry costs little more than its `T`. Each call is O(log n).
template <class T>
class DotIndex {
 public:
  [[nodiscard]] const T* find(Dot dot) const noexcept {
    const auto page = pages_.find(page_of(dot));
    if (page == pages_.end() || (page->second.present & bit_of(dot)) == 0) return nullptr;
    return &*(page->second.values.begin() + page->second.rank(dot));
  }

  /// Adds `dot` or replaces its value. Changes nothing if it throws.
  void assign(Dot dot, T value) {
    const auto found = pages_.lower_bound(page_of(dot));
    if (found == pages_.end() || found->first != page_of(dot)) {
      Page page{.present = bit_of(dot)};
      page.values.push_back(std::move(value));
      pages_.emplace_hint(found, page_of(dot), std::move(page));
    } else if (Page& page = found->second; (page.present & bit_of(dot)) != 0) {
      *(page.values.begin() + page.rank(dot)) = std::move(value);
    } else {
      page.values.insert(page.values.begin() + page.rank(dot), std::move(value));
      page.present |= bit_of(dot);
    }
  }

  void erase(Dot dot) noexcept {
    const auto found = pages_.find(page_of(dot));
    if (found == pages_.end() || (found->second.present & bit_of(dot)) == 0) return;
    Page& page = found->second;
    page.values.erase(page.values.begin() + page.rank(dot));
    page.present &= ~bit_of(dot);
    if (page.present == 0) pages_.erase(found);
  }

  /// Calls `visit(dot, value)` in order for the entries in `range`, however long it is. It must not change the index.
  template <class Visit>
  void each_in(DotRange range, Visit&& visit) const {
    for (auto page = pages_.lower_bound(page_of(range.first)); page != pages_.end(); ++page) {
      std::uint64_t wanted = ~std::uint64_t{0};
      if (page->first >= range.end()) return;
      if (page->first < range.first) wanted &= ~(bit_of(range.first) - 1);
      if (page->first == page_of(range.end())) wanted &= bit_of(range.end()) - 1;
      visit_page(*page, wanted, visit);
      if (page->first == page_of(range.last())) return;
    }
  }

  /// Likewise, for every entry.
  template <class Visit>
  void each(Visit&& visit) const {
    for (const auto& page : pages_) visit_page(page, ~std::uint64_t{0}, visit);
  }

  [[nodiscard]] bool empty() const noexcept { return pages_.empty(); }
  bool operator==(const DotIndex&) const = default;

 private:
  static constexpr std::uint64_t page_size = 64;

  struct Page {
    std::uint64_t present = 0;
    std::vector<T> values;

    [[nodiscard]] std::ptrdiff_t rank(Dot dot) const noexcept { return std::popcount(present & (bit_of(dot) - 1)); }
    bool operator==(const Page&) const = default;
  };

  static Dot page_of(Dot dot) noexcept { return {dot.writer, dot.counter - (dot.counter % page_size)}; }
  static std::uint64_t bit_of(Dot dot) noexcept { return std::uint64_t{1} << (dot.counter % page_size); }

  template <class Visit>
  static void visit_page(const std::pair<const Dot, Page>& entry, std::uint64_t wanted, Visit& visit) {
    const auto& [first, page] = entry;
    std::uint64_t left = page.present & wanted;
    if (left == 0) return;
    for (auto value = page.values.begin() + page.rank(first + std::countr_zero(left)); left != 0; left &= left - 1) {
      visit(first + std::countr_zero(left), *value++);
    }
  }

  std::map<Dot, Page> pages_;
};

}  // namespace aunar::detail
