#pragma once

#include "codec/string_sharer.hpp"
#include "document/read/pointer.hpp"
#include "document/state/state.hpp"
#include "sequence/sequence_builder.hpp"

namespace aunar::detail {

/// Fills a new state straight from its bytes: with no flat copy, no journal, and no hashing. It takes the decoder's
/// walk as `Facts` does. After any throw the state is to be discarded.
class Loader {
 public:
  /// Checks all that `Delta::decode` does. With a path, it loads a part: see part.hpp.
  static void load(State& state, ByteView bytes, const Limits& limits, const Pointer* path = nullptr);
  /// Likewise from shards, in order, of a state that has this context: see shard.hpp.
  static void load_shards(State& state, std::span<const Bytes> shards, const Ranges& context, const Limits& limits,
                          const Pointer& path);

  Node* add_location(Node* parent, Step step);
  void add_point(Node* node, Fact fact);
  void add_span(Node* node, const ItemsView& items);
  [[nodiscard]] static const Step& step_to(const Node* node) noexcept { return node->step(); }

 private:
  explicit Loader(State& state) noexcept : state_(state) {}
  /// Says whether every fact had a dot of its own.
  [[nodiscard]] bool finish(const Ranges& context);

  State& state_;
  StringSharer share_;
  bool dot_repeated_ = false;
  /// The slots that are more than one value.
  std::vector<Node*> branches_;
  /// The list or text whose items are being read.
  Places* places_ = nullptr;
  SequenceBuilder builder_;
};

}  // namespace aunar::detail
