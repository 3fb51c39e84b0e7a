#pragma once

#include <algorithm>
#include <aunar/causal/dot.hpp>
#include <aunar/causal/search.hpp>
#include <bit>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace aunar::detail {

/// An ordered map from dots to `T`. It is what lets a join look up a delta's ranges and leave the rest of the state
/// alone. Dots that are close share a page, so an entry costs little more than its `T`. Pages lie side by side in
/// books, so that a search touches few cache lines. Each call is O(log n).
template <class T>
class DotIndex {
 public:
  [[nodiscard]] const T* find(Dot dot) const noexcept {
    if (empty()) return nullptr;
    const auto& pages = book_for(*this, dot)->pages;
    const auto page = first_page_from(pages, dot);
    return page != pages.end() && page->holds(dot) ? &*(page->values.begin() + page->rank(dot)) : nullptr;
  }

  /// Adds `dot` or replaces its value, and says whether it is new. Changes nothing if it throws.
  bool assign(Dot dot, T value) {
    if (empty()) {
      Book book;
      book.pages.push_back(Page::of(dot, std::move(value), 1));
      books_.push_back(std::move(book));
      return true;
    }
    const auto book = book_for(*this, dot);
    const auto index = static_cast<std::size_t>(book - books_.begin());
    // A book of many writers will be searched.
    if (std::exchange(recent_, index) != index && book->from.writer != dot.writer && books_.size() > most_pages_cached)
      prefetch(book->pages);
    const auto page = first_page_from(book->pages, dot);
    recent_page_ = static_cast<std::size_t>(page - book->pages.begin());
    if (page != book->pages.end() && page->first == page_of(dot)) return page->assign(dot, std::move(value));
    if (book->pages.size() == book_size) {
      split(book);
      return assign(dot, std::move(value));
    }
    // A page is likely to get as many dots as the one just before it.
    const bool follows = page != book->pages.begin() && std::prev(page)->first + page_size == page_of(dot);
    book->pages.insert(page, Page::of(dot, std::move(value), follows ? std::prev(page)->values.size() : 1));
    return true;
  }

  void erase(Dot dot) noexcept {
    if (empty()) return;
    const auto book = book_for(*this, dot);
    const auto page = first_page_from(book->pages, dot);
    if (page == book->pages.end() || !page->holds(dot)) return;
    page->values.erase(page->values.begin() + page->rank(dot));
    page->present &= ~bit_of(dot);
    if (page->present != 0) return;
    book->pages.erase(page);
    if (book->pages.empty()) books_.erase(book);
  }

  /// Calls `visit(dot, value)` in order for the entries in `range`, however long it is. It must not change the index.
  template <class Visit>
  void each_in(DotRange range, Visit&& visit) const {
    if (range.length == 1) {
      if (const T* const value = find(range.first)) visit(range.first, *value);
      return;
    }
    if (empty()) return;
    for (auto book = book_for(*this, range.first); book != books_.end(); ++book) {
      for (auto page = first_page_from(book->pages, range.first); page != book->pages.end(); ++page) {
        if (page->first >= range.end()) return;
        std::uint64_t wanted = page->present;
        if (page->first < range.first) wanted &= ~(bit_of(range.first) - 1);
        if (page->first == page_of(range.end())) wanted &= bit_of(range.end()) - 1;
        page->each(wanted, visit);
      }
    }
  }

  /// Likewise, for every entry.
  template <class Visit>
  void each(Visit&& visit) const {
    for (const Book& book : books_) {
      for (const Page& page : book.pages) page.each(page.present, visit);
    }
  }

  /// O(pages).
  [[nodiscard]] std::size_t size() const noexcept {
    std::size_t entries = 0;
    for (const Book& book : books_) {
      for (const Page& page : book.pages) entries += page.values.size();
    }
    return entries;
  }
  [[nodiscard]] bool empty() const noexcept { return books_.empty(); }
  /// O(n). Equal indexes have equal pages, though not always in the same books.
  bool operator==(const DotIndex& other) const {
    auto book = other.books_.begin();
    std::size_t next = 0;
    for (const Book& own : books_) {
      for (const Page& page : own.pages) {
        if (book == other.books_.end() || page != book->pages[next]) return false;
        next = (next + 1) % book->pages.size();
        if (next == 0) ++book;
      }
    }
    return book == other.books_.end();
  }

 private:
  static constexpr std::uint64_t page_size = 64;
  static constexpr std::size_t book_size = 64;
  /// The smallest allocation has room for two small values, and a writer's first edit often has as many facts.
  static constexpr std::size_t least_room = sizeof(T) <= sizeof(void*) ? 2 : 1;

  struct Page {
    Dot first;
    std::uint64_t present = 0;
    std::vector<T> values;

    static Page of(Dot dot, T value, std::size_t room) {
      Page page{page_of(dot), bit_of(dot), {}};
      page.values.reserve(std::bit_ceil(std::max(room, least_room)));
      page.values.push_back(std::move(value));
      return page;
    }
    bool assign(Dot dot, T value) {
      if (holds(dot)) {
        *(values.begin() + rank(dot)) = std::move(value);
        return false;
      }
      if (bit_of(dot) > present) {
        values.push_back(std::move(value));
      } else {
        values.insert(values.begin() + rank(dot), std::move(value));
      }
      present |= bit_of(dot);
      return true;
    }
    [[nodiscard]] bool holds(Dot dot) const noexcept { return first == page_of(dot) && (present & bit_of(dot)) != 0; }
    [[nodiscard]] std::ptrdiff_t rank(Dot dot) const noexcept { return std::popcount(present & (bit_of(dot) - 1)); }
    /// `wanted` is a stretch of the present dots, with none left out.
    template <class Visit>
    void each(std::uint64_t wanted, Visit& visit) const {
      if (wanted == 0) return;
      for (auto value = values.begin() + rank(first + std::countr_zero(wanted)); wanted != 0; wanted &= wanted - 1) {
        visit(first + std::countr_zero(wanted), *value++);
      }
    }
    bool operator==(const Page&) const = default;
  };

  struct Book {
    /// It has the pages from this dot to the next book's. The first book also has those before.
    Dot from;
    std::vector<Page> pages;
  };

  static Dot page_of(Dot dot) noexcept { return {dot.writer, dot.counter - (dot.counter % page_size)}; }
  static std::uint64_t bit_of(Dot dot) noexcept { return std::uint64_t{1} << (dot.counter % page_size); }
  static auto book_for(auto& index, Dot dot) noexcept {
    const auto first = index.books_.begin();
    const auto end = index.books_.end();
    if (index.recent_ < index.books_.size()) {
      const auto recent = first + static_cast<std::ptrdiff_t>(index.recent_);
      if ((recent == first || recent->from <= dot) && (recent + 1 == end || dot < recent[1].from)) return recent;
    }
    return first_not(first + 1, end, [&](const Book& book) { return !is_less(dot, book.from); }) - 1;
  }
  /// Where no page is missing between `dot` and the book's last, this needs no search.
  auto first_page_from(auto& pages, Dot dot) const noexcept {
    if (recent_page_ < pages.size() && pages[recent_page_].first == page_of(dot)) {
      return pages.begin() + static_cast<std::ptrdiff_t>(recent_page_);
    }
    const Dot last = pages.back().first;
    const std::uint64_t back = (last.counter / page_size) - (dot.counter / page_size);
    if (back < pages.size()) {
      const auto guess = pages.end() - 1 - static_cast<std::ptrdiff_t>(back);
      if (guess->first == page_of(dot)) return guess;
    }
    return first_not(pages.begin(), pages.end(), [&](const Page& page) { return is_less(page.first, page_of(dot)); });
  }

  void split(typename std::vector<Book>::iterator book) {
    constexpr std::size_t half = book_size / 2;
    Book room{book->pages[half].first, std::vector<Page>(half)};
    const auto right = books_.insert(book + 1, std::move(room));
    std::vector<Page>& left = std::prev(right)->pages;
    std::move(left.begin() + half, left.end(), right->pages.begin());
    left.resize(half);
  }

  std::vector<Book> books_;
  /// The book and the page that were last written to: guesses, which may be out of date.
  std::size_t recent_ = 0;
  std::size_t recent_page_ = 0;
};

}  // namespace aunar::detail
