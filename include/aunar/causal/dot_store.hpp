#pragma once

#include <aunar/causal/btree_set.hpp>
#include <aunar/causal/context.hpp>
#include <aunar/causal/dot_index.hpp>
#include <aunar/lattice/element.hpp>

#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace aunar::detail {

/// The first of `count` dots that `writer` has not used. Throws `Error` (limit) if they would pass the limit.
[[nodiscard]] Dot take_dots(const Context& context, Writer writer, std::uint64_t count);
[[noreturn]] void refuse_reused_dot(Dot dot);

/// Writes and reads a rising list of a context's dots as the steps between them, which mostly take a byte each.
class DotSteps {
 public:
  explicit DotSteps(const Context& context) noexcept : range_(context.begin()), end_(context.end()) {}
  /// `dot` is in the context, and after the one before.
  void write(ByteWriter& out, Dot dot);
  [[nodiscard]] Dot read(ByteReader& in);

 private:
  decltype(std::declval<const Context&>().begin()) range_, end_;
  /// How many dots of the present range are behind.
  std::uint64_t passed_ = 0;
};

/// The state of every causal type: facts, each named by a dot, and the context of all the dots ever seen. A dot that
/// is in the context and has no fact was removed. A fact is a tuple: the keys of the maps around a value, then the
/// value. A prefix is a tuple of a fact's first parts.
///
/// An edit that removes takes one more dot, which never travels without the removal. So the context identifies the
/// state, as a document's does.
template <class Fact>
class DotStore {
 public:
  [[nodiscard]] const Context& context() const noexcept { return context_; }

  /// Calls `visit(fact, dot)` in order for the facts that start with `prefix`, for as long as it returns true.
  template <class Prefix, class Visit>
  void each_under(const Prefix& prefix, Visit visit) const {
    sorted_.scan(Start<Prefix>{prefix}, [&](const Entry& entry) {
      const auto& [fact, dot] = entry;
      return head<Prefix>(fact) == prefix && visit(fact, dot);
    });
  }

  /// The one edit: removes the facts under `prefix`, and adds `fact` if there is one. Returns the delta.
  template <class Prefix>
  [[nodiscard]] DotStore replace(Writer writer, const Prefix& prefix, const std::optional<Fact>& fact) {
    DotStore delta;
    each_under(prefix, [&](const Fact& /*fact*/, Dot dot) {
      delta.context_.insert(dot);
      return true;
    });
    const std::uint64_t dots = (fact ? 1 : 0) + (delta.context_.empty() ? 0 : 1);
    if (dots == 0) return delta;
    // An edit that leaves no fact standing can name all that was ever seen. Then what it replaced only indirectly goes
    // too, even at a replica that missed the edits in between.
    if constexpr (std::tuple_size_v<Prefix> == 0) delta.context_ = context_;
    const Dot first = take_dots(context_, writer, dots);
    delta.context_.insert(DotRange{first, dots});
    if (fact) {
      expect_ordered(*fact);
      delta.add(first, *fact);
    }
    join(delta);
    return delta;
  }

  /// Keeps each fact that both hold, or that one holds and the other has never seen. Changes nothing if it throws.
  /// O(log n) for each range and fact of `other`, and for each fact that it removes.
  void join(const DotStore& other) {
    const std::vector<Dot> removed = removed_by(other);
    if (!context_.covers(other.context_)) take_unseen(other);
    for (const Dot dot : removed) erase(dot, *facts_.find(dot));
  }

  /// The facts here that `other` has seen and no longer holds.
  /// Throws `Error` (diverged) if the two use one dot for different facts.
  std::vector<Dot> removed_by(const DotStore& other) const {
    std::vector<Dot> removed;
    for (const DotRange& range : other.context_) {
      // The usual delta is one new dot, and the context is far quicker to ask than the index.
      if (range.length == 1 && !context_.contains(range)) continue;
      facts_.each_in(range, [&](Dot dot, const Fact& fact) {
        const Fact* theirs = other.facts_.find(dot);
        if (theirs == nullptr) removed.push_back(dot);
        if (theirs != nullptr && *theirs != fact) refuse_reused_dot(dot);
      });
    }
    return removed;
  }

  /// The facts that `known` has not seen and, if it has missed a removal, every dot that has no fact: nothing says
  /// which of those that removal took.
  [[nodiscard]] DotStore difference(const Context& known) const {
    DotStore lacked;
    lacked.context_ = context_.difference(known);
    bool missed_a_removal = false;
    for (const DotRange& range : lacked.context_) {
      std::uint64_t live = 0;
      facts_.each_in(range, [&](Dot dot, const Fact& fact) {
        lacked.add(dot, fact);
        ++live;
      });
      missed_a_removal = missed_a_removal || live < range.length;
    }
    if (missed_a_removal) {
      Context kept_back;
      facts_.each([&](Dot dot, const Fact& /*fact*/) {
        if (known.contains(dot)) kept_back.insert(dot);
      });
      lacked.context_ = context_.difference(kept_back);
    }
    return lacked;
  }

  bool operator==(const DotStore& other) const { return context_ == other.context_ && facts_ == other.facts_; }

  void write(ByteWriter& out) const {
    context_.write(out);
    std::size_t count = 0;
    facts_.each([&](Dot /*dot*/, const Fact& /*fact*/) { ++count; });
    out.varint(count);
    DotSteps steps(context_);
    facts_.each([&](Dot dot, const Fact& fact) {
      steps.write(out, dot);
      detail::write(out, fact);
    });
  }
  [[nodiscard]] static DotStore read(ByteReader& in) {
    DotStore store;
    store.context_ = Context::read(in);
    DotSteps steps(store.context_);
    for (std::size_t left = in.count(2); left > 0; --left) {
      const Dot dot = steps.read(in);
      store.add(dot, Codec<Fact>::read(in));
    }
    return store;
  }

 private:
  using Entry = std::tuple<Fact, Dot>;

  /// As many of a fact's first parts as `Prefix` has.
  template <class Prefix>
  static auto head(const Fact& fact) noexcept {
    return [&]<std::size_t... Part>(std::index_sequence<Part...>) {
      return std::tie(std::get<Part>(fact)...);
    }(std::make_index_sequence<std::tuple_size_v<Prefix>>{});
  }

  /// Sorts just before the facts under a prefix.
  template <class Prefix>
  struct Start {
    const Prefix& prefix;
    [[nodiscard]] bool follows(const Entry& entry) const { return head<Prefix>(std::get<0>(entry)) < prefix; }
    friend bool operator<(const Entry& entry, const Start& start) { return start.follows(entry); }
  };

  /// Adds the facts and dots that have not been seen here: all of them or, if memory runs out, none.
  void take_unseen(const DotStore& other) {
    try {
      other.facts_.each([&](Dot dot, const Fact& fact) {
        if (!context_.contains(dot)) add(dot, fact);
      });
      context_.join(other.context_);
    } catch (...) {
      other.facts_.each([&](Dot dot, const Fact& fact) {
        if (!context_.contains(dot)) erase(dot, fact);
      });
      throw;
    }
  }

  void add(Dot dot, const Fact& fact) {
    facts_.assign(dot, fact);
    sorted_.insert({fact, dot});
  }
  void erase(Dot dot, const Fact& fact) noexcept {
    sorted_.erase(std::tie(fact, dot));
    facts_.erase(dot);
  }

  Context context_;
  /// Each fact is held twice: by dot for joins, and in order for reads and edits.
  DotIndex<Fact> facts_;
  BTreeSet<Entry> sorted_;
};

}  // namespace aunar::detail
