#pragma once

#include <aunar/lattice/difference.hpp>
#include <aunar/store/stored_document.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <unordered_set>

namespace aunar {

namespace detail {

/// Keeps a value in a document, as a set of encoded pieces whose join is the value. Any program can merge and relay
/// those. One that knows the type adds a piece for each delta, and now and then replaces them all with their join.
class ValuePieces {
 public:
  ValuePieces(StoredDocument document, std::string type) : document_(std::move(document)), type_(std::move(type)) {}
  virtual ~ValuePieces() = default;

  /// These call back while the value is up to date and no other thread can reach it.
  void read(FunctionRef<void()> use);
  /// `mutate` returns the encoded delta, or no bytes if it changed nothing.
  void change(FunctionRef<Bytes(Writer)> mutate);
  Subscription subscribe(std::function<void(Origin)> listener);

 private:
  virtual void clear() = 0;
  virtual void join(ByteView piece, const Limits& limits) = 0;
  [[nodiscard]] virtual Bytes whole() const = 0;

  void catch_up(const Document& document);
  void count(ByteView piece);
  void forget_pieces() noexcept;

  StoredDocument document_;
  std::string type_;
  /// The version of the document whose pieces the value is the join of. Empty if that is in doubt.
  std::optional<Version> version_;
  std::unordered_set<std::string> joined_;
  std::size_t total_bytes_ = 0;
  std::size_t largest_bytes_ = 0;
};

}  // namespace detail

/// A lattice that is kept in a `Store` under a name. It is a handle, as `StoredDocument` is.
/// A change costs its delta, amortized. The first call after a peer's change costs O(size).
template <Storable T>
class StoredValue {
 public:
  /// A copy of the value.
  [[nodiscard]] T get() const {
    return view([](const T& value) { return value; });
  }

  /// Calls `read` with the value, and returns what it returns.
  template <std::invocable<const T&> Read>
  auto view(Read&& read) const {
    return detail::result_of<const T&>(read,
                                       [&](auto&& use) { std::shared_ptr(held_)->read([&] { use(held_->value); }); });
  }

  /// Calls `mutate(value, me)`, which calls a mutator as the writer `me` and returns its delta. After several
  /// mutators it returns the join of their deltas. The delta is stored and returned. If it throws, nothing has changed.
  T change(FunctionRef<T(T& value, Writer me)> mutate) {
    T delta;
    std::shared_ptr(held_)->change([&](Writer me) {
      delta = mutate(held_->value, me);
      return delta == T{} ? Bytes() : encode(delta);
    });
    return delta;
  }

  /// Joins a delta or a whole state.
  void merge(const T& other) {
    change([&](T& value, Writer) {
      T news = difference(other, value);
      value.join(news);
      return news;
    });
  }

  /// Calls `listener` whenever the value may have changed, as `StoredDocument::subscribe` does.
  Subscription subscribe(std::function<void(Origin)> listener) { return held_->subscribe(std::move(listener)); }

 private:
  struct Held final : detail::ValuePieces {
    using ValuePieces::ValuePieces;
    void clear() override { value = T{}; }
    void join(ByteView piece, const Limits& limits) override { value.join(decode<T>(piece, limits)); }
    [[nodiscard]] Bytes whole() const override { return encode(value); }
    T value;
  };

  friend class Store;
  explicit StoredValue(StoredDocument document) : held_(std::make_shared<Held>(std::move(document), type_name<T>())) {}

  std::shared_ptr<Held> held_;
};

}  // namespace aunar
