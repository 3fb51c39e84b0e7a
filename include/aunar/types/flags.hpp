#pragma once

#include <aunar/causal/causal.hpp>

#include <string_view>

namespace aunar {
namespace detail {

template <bool EnableWins, class Place>
class Flag : public Causal<Flag<EnableWins, Place>, std::tuple<bool>, Place> {
 public:
  static constexpr std::string_view type_name = EnableWins ? "enable-wins-flag" : "disable-wins-flag";
  template <class Other>
  using In = Flag<EnableWins, Other>;
  using Flag::Causal::Causal;

  [[nodiscard]] bool enabled() const { return this->holds(true) && !this->holds(false); }

  [[nodiscard]] auto enable(Writer writer) { return this->put(writer, true); }
  [[nodiscard]] auto disable(Writer writer) {
    // A disable that is to win must leave a fact, for a concurrent enable to meet.
    return EnableWins ? this->erase(writer) : this->put(writer, false);
  }
};

}  // namespace detail

/// Switches that start disabled. They differ in which of a concurrent `enable` and `disable` wins. Each holds a few
/// bytes for each writer. Edits cost O(writers), and return their delta. `join`, `version` and `difference` are in
/// causal/causal.hpp.
using EnableWinsFlag = detail::Flag<true, detail::Whole>;
using DisableWinsFlag = detail::Flag<false, detail::Whole>;

}  // namespace aunar
