#pragma once

#include <algorithm>
#include <aunar/causal/dot.hpp>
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
    const auto& pages = book_for(books_, dot)->pages;
    const auto page = first_page_from(pages, dot);
    return page != pages.end() && page->holds(dot) ? &*(page->values.begin() + page->rank(dot)) : nullptr;
  }

  /// Adds `dot` or replaces its value. Changes nothing if it throws.
  void assign(Dot dot, T value) {
    if (empty()) {
      Book book;
      book.pages.push_back(Page::of(dot, std::move(value)));
      return books_.push_back(std::move(book));
    }
    auto book = book_for(books_, dot);
    if (book->pages.size() == book_size) {
      split(book);
      book = book_for(books_, dot);
    }
    const auto page = first_page_from(book->pages, dot);
    if (page == book->pages.end() || page->first != page_of(dot)) {
      book->pages.insert(page, Page::of(dot, std::move(value)));
    } else if (page->holds(dot)) {
      *(page->values.begin() + page->rank(dot)) = std::move(value);
    } else {
      page->values.insert(page->values.begin() + page->rank(dot), std::move(value));
      page->present |= bit_of(dot);
    }
  }

  void erase(Dot dot) noexcept {
    if (empty()) return;
    const auto book = book_for(books_, dot);
    const auto page = first_page_from(book->pages, dot);
    if (page == book->pages.end() || !page->holds(dot)) return;
    page->values.erase(page->values.begin() + page->rank(dot));
    page->present &= ~bit_of(dot);
    if (page->present == 0) book->pages.erase(page);
    if (book->pages.empty()) books_.erase(book);
  }

  /// Calls `visit(dot, value)` in order for the entries in `range`, however long it is. It must not change the index.
  template <class Visit>
  void each_in(DotRange range, Visit&& visit) const {
    if (empty()) return;
    for (auto book = book_for(books_, range.first); book != books_.end(); ++book) {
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

  struct Page {
    Dot first;
    std::uint64_t present = 0;
    std::vector<T> values;

    static Page of(Dot dot, T value) {
      Page page{page_of(dot), bit_of(dot), {}};
      page.values.push_back(std::move(value));
      return page;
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
  static auto book_for(auto& books, Dot dot) noexcept {
    return std::ranges::upper_bound(books.begin() + 1, books.end(), dot, {}, &Book::from) - 1;
  }
  static auto first_page_from(auto& pages, Dot dot) noexcept {
    return std::ranges::lower_bound(pages, page_of(dot), {}, &Page::first);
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
};

}  // namespace aunar::detail
