// The subjects of the combinators, and of the types that need no causal context.

#include <aunar/lattice/product.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

#include <map>
#include <set>

#include "models/catalogue.hpp"
#include "models/specifications.hpp"

namespace aunar::sim::subjects {
namespace {

template <class Extreme>
struct ExtremeSubject {
  using State = Extreme;
  using Edit = int;

  static Edit draw(Turn& turn) { return static_cast<int>(turn.below(100)) - 50; }
  static State apply(State& state, Edit value, Writer /*writer*/) { return state.offer(value); }
  static std::optional<int> read(const State& state) { return state.value(); }
  static std::string describe(Edit value) { return "offer " + std::to_string(value); }
  static std::optional<int> expected(Seen<Edit> seen) {
    if (seen.empty()) return std::nullopt;
    const auto [least, greatest] = std::ranges::minmax(seen, {}, &Made<Edit>::edit);
    return (std::same_as<Extreme, Max<int>> ? greatest : least)->edit;
  }
};

/// An edit that adds an amount under a name.
struct NamedAmounts {
  using Edit = std::pair<std::string, std::int64_t>;
  using Sums = std::map<std::string, std::int64_t>;
  using Counter = CounterSubject<PNCounter>;

  static Edit draw(Turn& turn) { return {letter(turn, 2), Counter::draw(turn)}; }
  static std::string describe(const Edit& edit) { return edit.first + ": " + Counter::describe(edit.second); }
  static Sums expected(Seen<Edit> seen) {
    Sums sums{{"x", 0}, {"y", 0}};
    for (const auto* made : seen) sums[made->edit.first] += made->edit.second;
    return sums;
  }
  static auto mutator(const Edit& edit, Writer writer) {
    return [amount = edit.second, writer](PNCounter& counter) { return Counter::apply(counter, amount, writer); };
  }
};

struct ProductSubject : NamedAmounts {
  struct State : Product<State> {
    PNCounter x;
    PNCounter y;
    static constexpr std::string_view type_name = "pair";
    static auto fields() { return std::tuple(&State::x, &State::y); }
  };

  static State apply(State& state, const Edit& edit, Writer writer) {
    return state.update(edit.first == "x" ? &State::x : &State::y, mutator(edit, writer));
  }
  static Sums read(const State& state) { return {{"x", state.x.value()}, {"y", state.y.value()}}; }
};

struct LatticeMapSubject : NamedAmounts {
  using State = LatticeMap<std::string, PNCounter>;

  static State apply(State& map, const Edit& edit, Writer writer) {
    return map.update(edit.first, mutator(edit, writer));
  }
  static Sums read(const State& map) { return {{"x", map["x"].value()}, {"y", map["y"].value()}}; }
};

struct VersionVectorSubject {
  using State = VersionVector;
  using Edit = std::uint64_t;
  using Counts = std::map<Writer, std::uint64_t>;

  static Edit draw(Turn& turn) { return 1 + turn.below(3); }
  static State apply(State& vector, Edit events, Writer writer) { return vector.increment(writer, events); }
  static Counts read(const State& vector) { return vector.entries(); }
  static std::string describe(Edit events) { return "count " + std::to_string(events); }
  static Counts expected(Seen<Edit> seen) {
    Counts counts;
    for (const auto* made : seen) counts[made->writer] += made->edit;
    return counts;
  }
};

struct BoundedSubject {
  using State = BoundedCounter;
  /// An increment comes from nobody, and a decrement goes to nobody.
  struct Edit {
    Writer from = nobody;
    Writer to = nobody;
    std::int64_t amount = 0;
    bool refused = false;
  };
  static constexpr Writer nobody = 0;
  static constexpr bool specifies_gaps = true;

  static Edit draw(Turn& turn) {
    const auto amount = static_cast<std::int64_t>(1 + turn.below(5));
    // Rights must be scarce, so that writers spend what they were given.
    if (turn.adds() && turn.below(2) == 0) return {nobody, turn.writer(), amount};
    return {turn.writer(), turn.adds() ? 1 + turn.below(3) : nobody, amount};
  }
  static State apply(State& counter, Edit& edit, Writer writer) {
    if (edit.from == nobody) return counter.increment(writer, edit.amount);
    const bool affordable = edit.amount <= counter.rights(writer);
    try {
      return edit.to == nobody ? counter.decrement(writer, edit.amount)
                               : counter.transfer(writer, edit.to, edit.amount);
    } catch (const Error&) {
      if (affordable) throw;
      edit.refused = true;
      return {};
    }
  }
  static std::int64_t read(const State& counter) { return counter.value(); }
  static std::string describe(const Edit& edit) {
    const std::string amount = std::to_string(edit.amount) + (edit.refused ? " (refused)" : "");
    if (edit.from == nobody) return "increment by " + amount;
    return edit.to == nobody ? "decrement by " + amount : "give writer " + std::to_string(edit.to) + ' ' + amount;
  }
  /// No rights are ever negative and, where no edit is missing, they are what the edits have left each writer.
  static std::string check(const State& counter, Seen<Edit> seen) {
    std::map<Writer, std::int64_t> balances{{1, 0}, {2, 0}, {3, 0}};
    EditSet ids;
    bool complete = true;
    for (const auto* made : seen) {
      complete = complete && ids.covers(made->saw);
      ids.insert(made->id);
      if (made->edit.refused) continue;
      balances[made->edit.from] -= made->edit.amount;
      balances[made->edit.to] += made->edit.amount;
    }
    for (const auto& [writer, balance] : balances) {
      const std::int64_t rights = counter.rights(writer);
      if (writer == nobody || (rights >= 0 && (!complete || rights == balance))) continue;
      return "writer " + std::to_string(writer) + " has rights to " + std::to_string(rights);
    }
    const bool right = counter.value() >= 0 && (!complete || counter.value() == -balances[nobody]);
    return right ? "" : "the value is " + std::to_string(counter.value());
  }
};

/// A set holds what was added and never removed.
template <class Set>
struct ForGoodSubject {
  using State = Set;
  struct Edit {
    std::string element;
    bool adds = true;
  };
  static constexpr bool removes = std::same_as<Set, TwoPhaseSet<std::string>>;

  static Edit draw(Turn& turn) { return {letter(turn, 12), turn.adds() || !removes}; }
  static State apply(State& set, const Edit& edit, Writer /*writer*/) {
    if constexpr (removes) {
      return edit.adds ? set.add(edit.element).first : set.remove(edit.element);
    } else {
      return set.add(edit.element);
    }
  }
  static std::set<std::string> read(const State& set) {
    const auto& elements = set.elements();
    return {elements.begin(), elements.end()};
  }
  static std::string describe(const Edit& edit) { return (edit.adds ? "add " : "remove ") + edit.element; }
  static std::set<std::string> expected(Seen<Edit> seen) {
    std::set<std::string> elements;
    for (const auto* made : seen) elements.insert(made->edit.element);
    for (const auto* made : seen) {
      if (!made->edit.adds) elements.erase(made->edit.element);
    }
    return elements;
  }
};

/// A context is the set of the dots put into it.
struct ContextSubject {
  using State = Context;
  using Edit = DotRange;
  using Dots = std::set<std::pair<Writer, std::uint64_t>>;
  static constexpr bool specifies_gaps = true;

  static Edit draw(Turn& turn) { return {{turn.below(2), 1 + turn.below(30)}, 1 + turn.below(4)}; }
  static State apply(State& context, Edit range, Writer /*writer*/) {
    Context delta;
    delta.insert(range);
    context.insert(range);
    return delta;
  }
  static Dots read(const State& context) {
    Dots dots;
    for (const DotRange& range : context) add(dots, range);
    return dots;
  }
  static std::string describe(Edit range) {
    return "insert " + std::to_string(range.first.writer) + ':' + std::to_string(range.first.counter) + " to " +
           std::to_string(range.last().counter);
  }
  static Dots expected(Seen<Edit> seen) {
    Dots dots;
    for (const auto* made : seen) add(dots, made->edit);
    return dots;
  }
  static void add(Dots& dots, DotRange range) {
    for (std::uint64_t i = 0; i < range.length; ++i) dots.emplace(range.first.writer, range.first.counter + i);
  }
};

}  // namespace

std::vector<Entry> plain() {
  return {
      {{ExtremeSubject<Max<int>>{}, "max"}, "the greatest value"},
      {{ExtremeSubject<Min<int>>{}, "min"}, "the least value"},
      {{ProductSubject{}, "product"}, "a struct of lattices"},
      {{LatticeMapSubject{}, "lattice-map"}, "a lattice for each key"},
      {VersionVectorSubject{}, "a count of events for each writer"},
      {ContextSubject{}, "a causal context: a set of dots, with gaps"},
      {CounterSubject<GCounter>{}, "a grow-only counter"},
      {CounterSubject<PNCounter>{}, "an up-down counter"},
      {BoundedSubject{}, "a counter that never goes below zero"},
      {{ForGoodSubject<GSet<std::string>>{}, "g-set"}, "a grow-only set"},
      {{ForGoodSubject<TwoPhaseSet<std::string>>{}, "two-phase-set"}, "a set whose removals are for good"},
      {{LatestSubject<LWWRegister<std::string>>{}, "lww-register"}, "a latest-wins register"},
  };
}

}  // namespace aunar::sim::subjects
