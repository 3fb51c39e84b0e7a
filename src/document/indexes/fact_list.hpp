#pragma once

#include <iterator>
#include <memory>
#include <span>
#include <vector>

#include "document/facts/fact.hpp"
#include "document/indexes/counter_sum.hpp"

namespace aunar::detail {

/// The facts of one location, in order of dot. It is good until they change.
class FactView {
 public:
  using Page = std::vector<Fact>;

  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Fact;
    using difference_type = std::ptrdiff_t;
    using pointer = const Fact*;
    using reference = const Fact&;

    const Fact& operator*() const noexcept { return *at_; }
    const Fact* operator->() const noexcept { return at_; }
    Iterator& operator++() noexcept {
      ++at_;
      if (--left_ > 0 && page_ != nullptr && at_ == std::to_address(page_->end())) at_ = (++page_)->data();
      return *this;
    }
    Iterator operator++(int) noexcept { return std::exchange(*this, std::next(*this)); }
    bool operator==(const Iterator& other) const noexcept { return left_ == other.left_; }

   private:
    friend class FactView;
    const Fact* at_ = nullptr;
    const Page* page_ = nullptr;
    std::size_t left_ = 0;
  };

  /// What a list of many facts knows of them, so that a reader need not look at each.
  struct Many {
    /// None is empty.
    std::vector<Page> pages;
    /// The dot at which each page starts, or an earlier one that is after the page before.
    std::vector<Dot> starts;
    std::size_t size = 0;
    std::size_t showing = 0;
    /// How many differ from the one before, as `distinct` has it.
    std::size_t unlike = 0;
    /// Of a counter's facts.
    std::unique_ptr<CounterSum> sum;
  };

  FactView(const Fact* first, std::size_t size) noexcept {
    begin_.at_ = first;
    begin_.left_ = size;
  }
  explicit FactView(const Many& many) noexcept : FactView(many.pages.front().data(), many.size) {
    begin_.page_ = many.pages.data();
    many_ = &many;
  }

  [[nodiscard]] Iterator begin() const noexcept { return begin_; }
  [[nodiscard]] static Iterator end() noexcept { return {}; }
  [[nodiscard]] std::size_t size() const noexcept { return begin_.left_; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] const Fact& front() const noexcept { return *begin_; }

  /// Only the last if all say the same, as when many writers make one map, and otherwise all. O(1).
  [[nodiscard]] FactView distinct() const noexcept { return size() < 2 ? *this : last_if_alike(); }
  /// The value of a counter that has these facts. Sums wrap. O(1).
  [[nodiscard]] std::uint64_t count() const;

 private:
  [[nodiscard]] FactView last_if_alike() const noexcept;

  Iterator begin_;
  const Many* many_ = nullptr;
};

/// Facts in order of dot. A few are one array, and many are pages, so that one comes or goes in O(log n).
class FactList {
 public:
  [[nodiscard]] bool empty() const noexcept { return few_.empty() && !many_; }
  [[nodiscard]] FactView view() const noexcept {
    if (!many_) return {few_.data(), few_.size()};
    return FactView(*many_);
  }
  /// Whether any is more than an extension.
  [[nodiscard]] bool any_shows() const noexcept;
  /// The one with the greatest dot that is less than `dot`, or null.
  [[nodiscard]] const Fact* before(Dot dot) const noexcept;

  /// Once this has returned, `add` cannot fail for a fact with this dot, nor for two in an empty list.
  void reserve(Dot dot);
  void add(Fact fact) noexcept;
  Fact take(Dot dot) noexcept;

 private:
  using Page = FactView::Page;

  /// The page that has `dot`, or should.
  [[nodiscard]] Page& page_for(Dot dot) const noexcept;
  void start_pages();
  /// What the fact at this index adds to `Many::unlike`.
  [[nodiscard]] std::size_t unlike_at(const Page& page, std::size_t index) const noexcept;

  mutable Page few_;
  std::unique_ptr<FactView::Many> many_;
};

}  // namespace aunar::detail

template <>
inline constexpr bool std::ranges::enable_borrowed_range<aunar::detail::FactView> = true;
