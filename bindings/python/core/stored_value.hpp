#pragma once

#include "module.hpp"

namespace aunar::bindings {

/// A `StoredValue` of any plain type. Its calls are made without the GIL, and take it to reach Python's objects.
class AnyValue {
 public:
  virtual ~AnyValue() = default;
  /// Puts a copy in `value`.
  virtual void get(py::object& value) const = 0;
  /// Puts in `delta` what `mutate(value, me)` returns, which must be of the value's type.
  virtual void change(py::handle mutate, py::object& delta) = 0;
  virtual Subscription subscribe(std::uint64_t listener) = 0;
};

using OpenValue = Closable<std::unique_ptr<AnyValue>>;

template <class T>
class TypedValue final : public AnyValue {
 public:
  explicit TypedValue(StoredValue<T> stored) : stored_(std::move(stored)) {}

  void get(py::object& value) const override {
    T copy = stored_.get();
    const Running holding;
    value = py::cast(std::move(copy));
  }

  void change(py::handle mutate, py::object& delta) override {
    stored_.change([&](T& value, Writer me) {
      const InUserCode mark;
      const Running holding;
      // Python may keep what it is lent, so the value moves there and back. After a throw, the store reads it anew.
      const py::object lent = py::cast(std::exchange(value, {}));
      delta = call_python(mutate, lent, me);
      T made = delta.cast<T>();
      value = delta.is(lent) ? made : std::exchange(lent.cast<T&>(), {});
      return made;
    });
  }

  Subscription subscribe(std::uint64_t listener) override {
    return stored_.subscribe([listener](Origin origin) { tell(listener, word_for(origin)); });
  }

 private:
  StoredValue<T> stored_;
};

template <class T>
OpenValue stored_in(const OpenStore& store, Text name) {
  const auto open = [&](const Store& held) -> std::unique_ptr<AnyValue> {
    return std::make_unique<TypedValue<T>>(held.value<T>(name));
  };
  return {store.use(open), "value"};
}

}  // namespace aunar::bindings
