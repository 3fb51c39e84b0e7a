#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace aunar {

template <class Signature>
class FunctionRef;

/// A parameter that takes any callable without copying it. It must not outlive the call that it is passed to.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  FunctionRef() = default;

  template <class Callable>
    requires(std::is_invocable_r_v<Result, Callable&, Arguments...> &&
             !std::is_same_v<std::remove_cvref_t<Callable>, FunctionRef>)
  FunctionRef(Callable&& callable) noexcept {
    using Target = std::remove_reference_t<Callable>;
    if constexpr (std::is_function_v<Target>) {
      target_ = reinterpret_cast<void*>(&callable);
    } else {
      target_ = static_cast<void*>(const_cast<std::remove_const_t<Target>*>(std::addressof(callable)));
    }
    call_ = [](void* target, Arguments... arguments) {  // NOLINT(performance-unnecessary-value-param): it moves.
      return static_cast<Result>((*reinterpret_cast<Target*>(target))(std::forward<Arguments>(arguments)...));
    };
  }

  Result operator()(Arguments... arguments) const { return call_(target_, std::forward<Arguments>(arguments)...); }
  explicit operator bool() const noexcept { return call_ != nullptr; }

 private:
  void* target_ = nullptr;
  Result (*call_)(void*, Arguments...) = nullptr;
};

}  // namespace aunar
