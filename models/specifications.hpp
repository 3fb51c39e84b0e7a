#pragma once

// What counters, sets and registers must do. A sound type and its broken cousins share one subject, so that nothing
// here knows of any fault.

#include <aunar/sim/subject.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace aunar::sim::subjects {

using Strings = std::vector<std::string>;

/// One of `count` letters, up to 12. They are far from the a, b and c that stand for states in a report.
inline std::string letter(Turn& turn, std::size_t count = 4) { return {"xyzwpqrstuvn"[turn.below(count)]}; }

/// A counter reads as the sum of its edits.
template <class Counter>
struct CounterSubject {
  using State = Counter;
  using Edit = std::int64_t;
  static constexpr bool goes_down = requires(Counter& counter) { counter.decrement(Writer{}, 1); };

  static Edit draw(Turn& turn) { return static_cast<Edit>(1 + turn.below(5)) * (goes_down && !turn.adds() ? -1 : 1); }
  static State apply(State& counter, Edit amount, Writer writer) {
    if constexpr (goes_down) {
      if (amount < 0) return counter.decrement(writer, -amount);
    }
    return counter.increment(writer, amount);
  }
  static std::int64_t read(const State& counter) { return counter.value(); }
  static std::string describe(Edit amount) {
    return amount < 0 ? "decrement by " + std::to_string(-amount) : "increment by " + std::to_string(amount);
  }
  static std::int64_t expected(Seen<Edit> seen) {
    std::int64_t sum = 0;
    for (const auto* made : seen) sum += made->edit;
    return sum;
  }
};

/// A latest-wins register reads as the write with the highest stamp, and a write outranks all that it saw.
template <class Register>
struct LatestSubject {
  using State = Register;
  struct Edit {
    std::string value;
    std::uint64_t now = 0;
    std::uint64_t rank = 0;
  };
  static constexpr bool specifies_gaps = true;

  /// Clocks are drawn at random, so they tie, disagree and go back.
  static Edit draw(Turn& turn, const State& /*replica*/, Seen<Edit> seen) {
    Edit edit{letter(turn), 1 + turn.below(12)};
    edit.rank = edit.now;
    for (const auto* made : seen) edit.rank = std::max(edit.rank, made->edit.rank + 1);
    return edit;
  }
  static State apply(State& state, const Edit& edit, Writer writer) { return state.set(writer, edit.value, edit.now); }
  static std::optional<std::string> read(const State& state) { return state.value(); }
  static std::string describe(const Edit& edit) { return "set " + edit.value + " at time " + std::to_string(edit.now); }
  static std::optional<std::string> expected(Seen<Edit> seen) {
    if (seen.empty()) return std::nullopt;
    const auto order = [](const auto* made) { return std::tie(made->edit.rank, made->writer); };
    return std::ranges::max(seen, {}, order)->edit.value;
  }
};

/// An edit to any causal type. A fact is a value after the keys that lead to it, such as "x/y".
struct Replacement {
  /// It replaces the facts that start with this.
  std::string scope;
  /// The fact that it adds, or "".
  std::string fact;
  /// The edits whose facts it takes away.
  EditSet replaces;
};

/// A causal type reads as the facts that no edit has replaced.
struct CausalSpecification {
  using Edit = Replacement;
  static constexpr bool specifies_gaps = true;

  static Strings facts(Seen<Edit> seen) {
    Strings all;
    all.reserve(seen.size());
    each_standing(seen, [&](const Made<Edit>& made) {
      const auto place = std::ranges::lower_bound(all, made.edit.fact);
      if (place == all.end() || *place != made.edit.fact) all.insert(place, made.edit.fact);
    });
    return all;
  }

  static Edit replacement(std::string scope, std::string fact, Seen<Edit> seen) {
    Edit edit{std::move(scope), std::move(fact)};
    each_standing(seen, [&](const Made<Edit>& made) {
      if (made.edit.fact.starts_with(edit.scope)) edit.replaces.insert(made.id);
    });
    // An edit of the whole, unless it does nothing, also replaces whatever the edits before it did.
    if (edit.scope.empty() && (!edit.fact.empty() || edit.replaces != EditSet{})) edit.replaces.join(replaced(seen));
    return edit;
  }

 private:
  static EditSet replaced(Seen<Edit> seen) {
    EditSet gone;
    for (const auto* made : seen) gone.join(made->edit.replaces);
    return gone;
  }
  template <class Visit>
  static void each_standing(Seen<Edit> seen, Visit visit) {
    const EditSet gone = replaced(seen);
    for (const auto* made : seen) {
      if (!made->edit.fact.empty() && !gone.contains(made->id)) visit(*made);
    }
  }
};

/// A removal takes away the adds that it has seen.
template <class Set>
struct AddWinsSubject : CausalSpecification {
  using State = Set;
  static constexpr bool clears = requires(Set& set) { set.clear(Writer{}); };

  static Edit draw(Turn& turn, const State& /*replica*/, Seen<Edit> seen) {
    const std::string element = letter(turn);
    if (turn.adds()) return replacement(element, element, seen);
    return replacement(clears && turn.below(10) == 9 ? "" : element, "", seen);
  }
  static State apply(State& set, const Edit& edit, Writer writer) {
    if constexpr (clears) {
      if (edit.scope.empty()) return set.clear(writer);
    }
    return edit.fact.empty() ? set.remove(writer, edit.scope) : set.add(writer, edit.fact);
  }
  static Strings read(const State& set) { return set.elements(); }
  static Strings expected(Seen<Edit> seen) { return facts(seen); }
  static std::string describe(const Edit& edit) {
    if (edit.scope.empty()) return "clear";
    return (edit.fact.empty() ? "remove " : "add ") + edit.scope;
  }
};

/// A write takes away the values that it has seen.
template <class Register>
struct MultiValueSubject : CausalSpecification {
  using State = Register;
  static constexpr bool clears = requires(Register& state) { state.clear(Writer{}); };

  static Edit draw(Turn& turn, const State& /*replica*/, Seen<Edit> seen) {
    return replacement("", turn.adds() || !clears ? letter(turn) : "", seen);
  }
  static State apply(State& state, const Edit& edit, Writer writer) {
    if constexpr (clears) {
      if (edit.fact.empty()) return state.clear(writer);
    }
    return state.set(writer, edit.fact);
  }
  static Strings read(const State& state) { return state.values(); }
  static Strings expected(Seen<Edit> seen) { return facts(seen); }
  static std::string describe(const Edit& edit) { return edit.fact.empty() ? "clear" : "set " + edit.fact; }
};

}  // namespace aunar::sim::subjects
