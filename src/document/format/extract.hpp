#pragma once

#include "document/state/state.hpp"

// Lays parts of a state flat. Each result is itself a state: it has every fact held here for each dot of its context.

namespace aunar::detail {

class ShardCutter;

/// The part on these dots, in O(log n) for each of its runs.
void extract(const State& state, Ranges dots, Facts& out);
/// The delta of the open change, which has added these dots.
void extract_change(const State& state, const Ranges& added, Facts& out);
/// Every fact, with this context, which covers them.
void extract_all(const State& state, Ranges context, Facts& out);
inline void extract_all(const State& state, Facts& out) {
  extract_all(state, {state.context().begin(), state.context().end()}, out);
}
/// The bytes of that, in far less memory.
[[nodiscard]] Bytes encode_all(const State& state, const Ranges& context);
/// Shows it every fact.
void walk_all(const State& state, ShardCutter& cutter);
/// What a replica at version `known` lacks.
void extract_difference(const State& state, const Context& known, Facts& out);
/// Adds the dots of the facts at and under `node`, in no order.
void collect_dots(const Node& node, Ranges& dots);

}  // namespace aunar::detail
