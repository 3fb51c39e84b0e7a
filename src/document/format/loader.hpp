#pragma once

#include "document/read/pointer.hpp"
#include "document/state/state.hpp"

namespace aunar::detail {

/// Fills a new state straight from its bytes: with no flat copy, no journal, and no hashing. It takes the decoder's
/// walk as `Facts` does. After any throw the state is to be discarded.
class Loader {
 public:
  /// Checks all that `Delta::decode` does. With a path, it loads a part: see part.hpp.
  static void load(State& state, ByteView bytes, const Limits& limits, const Pointer* path = nullptr);

  Node* add_location(Node* parent, Step step);
  void add_point(Node* node, Fact fact);
  void add_span(Node* node, Items&& items);
  [[nodiscard]] static const Step& step_to(const Node* node) noexcept { return node->step(); }

 private:
  explicit Loader(State& state) noexcept : state_(state) {}
  /// Says whether every fact had a dot of its own.
  [[nodiscard]] bool finish(const Ranges& context);

  State& state_;
  bool dot_repeated_ = false;
  /// The slots that are more than one value.
  std::vector<Node*> branches_;
  /// Each list or text, and where its items start.
  std::vector<std::pair<Places*, std::size_t>> sequences_;
  std::vector<Items> items_;
};

}  // namespace aunar::detail
